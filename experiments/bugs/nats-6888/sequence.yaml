# Every node is killed just after a stream is created, so none knows on its return that the creation was committed.
version: 1
nodes: 3
timing: {election: 4s, heartbeat: 1s}
workload: {duration: 15s, interval: 1s, clients: 1, mix: {append: 1, put: 1}}
sequence:
  - restart: {node: n1}
  - restart: {node: n2}
  - restart: {node: n3}
