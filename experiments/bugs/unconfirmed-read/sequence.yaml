# The leader sleeps through an election, and wakes up cut off, before its own timer deposes it.
version: 1
nodes: 3
sequence:
  - wait: {time: 100ms}
  - partition: {node: n1, duration: 1200ms}
  - pause: {node: n1, duration: 800ms}
