version: 1
target: etcd@v3.7.4
engine: sim
signature: "inconsistency: a lease ends early"
faults_fired: 1
nodes: 3
profile: default
seed: 256948996
timing: {heartbeat: 100ms, election: 1s}
workload: {duration: 10s, interval: 75ms, timeout: 1.2s, clients: 1, keys: 10, mix: {cas: 6, get: 2, member: 1, put: 5, renew: 1}, watchers: 1, watches: 4}
sequence:
  - trigger: {when: after, role: follower, op: receive, message: MsgReadIndexResp, nth: 2, count: 6}
  - pause: {node: leader, duration: 2s}
