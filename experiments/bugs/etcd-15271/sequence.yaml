# A watch on the leader gets some events. Then the leader is cut off, and falls so far behind that it needs a snapshot.
version: 1
nodes: 3
workload: {interval: 10ms, timeout: 100ms, watchers: 1, mix: {put: 1}}
knobs: {snapshot-count: "5", snapshot-catchup-entries: "1"}
sequence:
  - wait: {time: 400ms}
  - partition: {node: n1, duration: 600ms}
