# Two followers fall behind, and then the leader goes, so that one of them is likely to be elected.
version: 1
nodes: 5
sequence:
  - partition: {node: n2, peers: [n1], duration: 800ms}
  - partition: {node: n3, peers: [n1], duration: 800ms}
  - wait: {time: 300ms}
  - restart: {node: n1, down: 400ms}
