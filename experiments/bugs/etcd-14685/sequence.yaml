# The node is killed inside a defragmentation, with writes applied since the last commit of its store.
version: 1
nodes: 1
workload: {interval: 10ms, keys: 10, watchers: 1, mix: {put: 20, defragment: 1}}
knobs: {snapshot-count: "100000", backend-batch-interval: "1s"}
sequence:
  - trigger: {point: defragBeforeCopy, nth: 2}
  - restart: {node: self}
