# Every disk is full for a while. The first server to turn JetStream off hands its streams over, which takes an election.
version: 1
nodes: 3
timing: {election: 4s, heartbeat: 1s}
workload: {duration: 15s, interval: 500ms, clients: 1, value_size: 4096, mix: {append: 1}}
sequence:
  - wait: {time: 2s}
  - diskfull: {node: n1, duration: 5s}
  - diskfull: {node: n2, duration: 5s}
  - diskfull: {node: n3, duration: 5s}
