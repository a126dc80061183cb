# The disk is full for just as long as the copy takes.
version: 1
nodes: 1
workload: {mix: {put: 5, defragment: 1}}
sequence:
  - trigger: {point: defragBeforeCopy}
  - diskfull: {node: self, duration: 5ms}
