# n1 restarts last, so it stands for election at once. DCF's start is held up until it has won.
version: 1
nodes: 3
sequence:
  - wait: {time: 1s}
  - restart: {node: n2, down: 100ms}
  - restart: {node: n3, down: 100ms}
  - restart: {node: n1, down: 3s}
  - wait: {time: 2s}
  - trigger: {point: p2b8a9ee539, node: n1}
  - stall: {time: 3s}
