version: 1
nodes: 3
knobs: {backend-batch-interval: 1s}
workload: {clients: 1, mix: {put: 1}}
sequence:
  - wait: {time: 300ms}
  - powerloss: {node: all}
