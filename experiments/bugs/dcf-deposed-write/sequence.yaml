# A write stalls in rep_write, just after it has seen that its node leads. The node is cut off for long
# enough to be replaced, and hears from its successor before the write goes on.
version: 1
nodes: 3
sequence:
  - trigger: {point: p36d056c66a, nth: 3}
  - partition: {node: self, duration: 900ms}
  - stall: {time: 2s}
