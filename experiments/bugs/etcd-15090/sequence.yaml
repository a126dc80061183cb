# Each value is as large as a segment of the log, so each write makes the file longer. The power fails before it is synced.
version: 1
nodes: 1
knobs: {backend-batch-interval: 1s}
workload: {clients: 1, value_size: 262144, mix: {put: 1}}
sequence:
  - trigger: {point: disk-sync}
  - powerloss: {node: self}
  - wait: {time: 500ms}
  - trigger: {point: disk-sync}
  - powerloss: {node: self}
  - wait: {time: 500ms}
  - trigger: {point: disk-sync}
  - powerloss: {node: self}
