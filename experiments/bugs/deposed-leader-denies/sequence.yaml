# The leader's entries reach the followers, but it hears no answer and steps down.
version: 1
nodes: 5
sequence:
  - wait: {time: 100ms}
  - netdelay: {node: leader, time: 80ms, duration: 1200ms}
