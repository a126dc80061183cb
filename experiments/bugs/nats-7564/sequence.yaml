# Every node loses power a little after its first sync. An earlier cut mostly takes the whole stream.
version: 1
nodes: 3
timing: {election: 4s, heartbeat: 1s}
knobs: {sync: 2m}
workload: {duration: 140s, interval: 4s, clients: 1, mix: {append: 1}}
sequence:
  - wait: {time: 135s}
  - powerloss: {node: all}
