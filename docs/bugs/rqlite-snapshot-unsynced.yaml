version: 1
nodes: 1
timing: {election: 1s}
workload: {duration: 5s, interval: 50ms, clients: 1}
sequence:
  - wait: {time: 4s}
  - powerloss: {node: n1}
