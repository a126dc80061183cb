version: 1
nodes: 3
signature: "inconsistency: history is not linearizable: stale read"
# Mostly reads, so that the leader has confirmed its last commit for some read before it is paused.
workload: {duration: 4s, interval: 30ms, timeout: 600ms, clients: 2, keys: 1, mix: {get: 10, put: 1}}
sequence:
  - wait: {time: 1s}
  - partition: {node: leader, duration: 3s}
  - pause: {node: leader, duration: 2.5s}
