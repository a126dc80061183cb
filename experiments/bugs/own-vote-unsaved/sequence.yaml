# Two nodes stand at once, and slow links make their requests cross.
version: 1
nodes: 3
sequence:
  - pause: {node: n1, duration: 1500ms}
  - netdelay: {node: n2, time: 40ms, duration: 1500ms}
