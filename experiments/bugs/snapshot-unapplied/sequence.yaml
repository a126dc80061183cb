# A follower is away for long enough to need a snapshot.
version: 1
nodes: 3
sequence:
  - restart: {node: n3, down: 1s}
