# Most clients write, and a few renew a lease. One sync of the leader's takes twice as long as a lease lasts.
version: 1
nodes: 3
timing: {heartbeat: 50ms, election: 250ms}
workload: {duration: 8s, interval: 100ms, timeout: 300ms, clients: 3, mix: {renew: 1, put: 40}}
sequence:
  - wait: {time: 2s}
  - slowdisk: {node: leader, time: 4s, duration: 300ms}
