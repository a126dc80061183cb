version: 1
target: nats@v2.15.4
signature: "inconsistency: two reads show different logs"
nodes: 3
seed: 562032630
timing: {heartbeat: 1s, election: 4s}
workload: {duration: 40s, interval: 1.2s, timeout: 12s, clients: 3, keys: 3, mix: {append: 24, chore: 23, get: 2, put: 10, records: 1}}
sequence:
  - wait: {time: 2s}
  - diskfull: {node: n2, duration: 20s}
  - wait: {time: 20s}
  - wait: {time: 4s}
  - stop: {node: follower}
  - stop: {node: n1, down: 10s}
  - stop: {node: n3, down: 10s}
  - powerloss: {node: leader, down: 8s}
  - wait: {time: 9s}
  - stop: {node: n1, down: 10s}
  - wait: {time: 9s}
  - stop: {node: follower, down: 10s}
  - wait: {time: 10s}
  - powerloss: {node: leader, with: [n2, n3], down: 8s}
