version: 1
target: hashicorp-raft@v1.7.3
signature: "cluster-status: a vote is forgotten"
nodes: 3
seed: 259014301
schedule: 2
timing: {heartbeat: 100ms, election: 1s}
workload: {duration: 10s, interval: 1.2s, timeout: 48s, clients: 2, keys: 10, mix: {chore: 7, get: 4, put: 5}}
knobs: {pipeline: "false"}
sequence:
  - wait: {time: 2s}
  - pause: {node: leader, duration: 36.3s}
  - wait: {time: 1.721s}
  - restart: {node: n2, down: 13.4s}
  - trigger: {point: handleStaleTerm}
  - stall: {time: 63ms}
  - restart: {node: self}
