# Every node loses power, though each was told to sync all that it writes.
version: 1
nodes: 3
timing: {election: 4s, heartbeat: 1s}
knobs: {sync: always}
workload: {duration: 10s, interval: 500ms, clients: 1, mix: {append: 1}}
sequence:
  - wait: {time: 5s}
  - powerloss: {node: all}
