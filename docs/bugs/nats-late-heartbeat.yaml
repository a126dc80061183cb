version: 1
target: nats@v2.15.4
signature: "inconsistency: different entries committed at one index"
nodes: 3
seed: 68580978
schedule: 1
timing: {heartbeat: 1s, election: 4s}
workload: {duration: 40s, interval: 4.8s, timeout: 12s, clients: 2, keys: 3}
sequence:
  - trigger: {when: before, role: leader, op: send, message: Heartbeat, count: 135}
  - delay: {time: 6s}
  - at: {time: 15.255347s}
  - restart: {node: follower}
