version: 1
nodes: 3
workload: {interval: 10ms}
sequence:
  - wait: {time: 800ms}
  - powerloss: {node: all}
