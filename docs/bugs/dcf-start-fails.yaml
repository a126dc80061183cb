# n1 restarts last, so it stands for election at once. Its start is held up until it has won, and it is cut
# off just before the start goes on.
version: 1
nodes: 3
sequence:
  - wait: {time: 400ms}
  - restart: {node: n2, down: 100ms}
  - restart: {node: n3, down: 100ms}
  - restart: {node: n1, down: 500ms}
  - wait: {time: 450ms}
  - trigger: {point: p2b8a9ee539, node: n1}
  - stall: {time: 700ms}
  - wait: {time: 650ms}
  - partition: {node: n1, duration: 1s}
