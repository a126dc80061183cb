# The point is in SetConsistentIndex, just after the index is set. The applying thread waits there until
# the periodic commit has saved that index. There are two tries, because that commit needs other data to save.
version: 1
nodes: 3
workload: {interval: 10ms, mix: {put: 1}}
sequence:
  - trigger: {point: p1b88adf227, node: n2, nth: 5}
  - stall: {time: 200ms}
  - restart: {node: self}
  - trigger: {point: p1b88adf227, node: n3, nth: 5}
  - stall: {time: 200ms}
  - restart: {node: self}
