version: 1
nodes: 3
knobs: {trailing-logs: 1}
workload: {interval: 10ms}
sequence:
  - wait: {time: 800ms}
  - powerloss: {node: all}
