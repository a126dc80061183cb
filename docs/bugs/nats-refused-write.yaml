version: 1
target: nats@v2.15.4
nodes: 3
timing: {election: 4s, heartbeat: 1s}
signature: "inconsistency: a value that nobody wrote: its write was refused"
workload: {duration: 30s, interval: 300ms, timeout: 1s, clients: 2, keys: 40, mix: {cas: 6, get: 4}}
sequence:
  - slowdisk: {node: leader, time: 15s, duration: 15s}
