# Under a dense load, an entry often comes with a new commit index. Only then does nothing else make etcd sync.
version: 1
nodes: 3
knobs: {backend-batch-interval: 1s}
workload: {interval: 3ms, clients: 3, mix: {put: 1}}
sequence:
  - wait: {time: 300ms}
  - powerloss: {node: all}
