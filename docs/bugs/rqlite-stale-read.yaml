version: 1
signature: "inconsistency: history is not linearizable: stale read"
nodes: 3
timing: {election: 1s}
workload: {duration: 9s, interval: 100ms, timeout: 500ms, clients: 2, keys: 1, mix: {put: 1, get: 2}}
sequence:
  # A reply from each follower is held. The first will renew the leader's lease, and the second confirm a later read.
  - wait: {time: 1s}
  - trigger: {when: before, role: leader, op: receive, message: HeartbeatResponse}
  - delay: {time: 5.5s}
  - trigger: {when: before, role: leader, op: receive, message: HeartbeatResponse}
  - delay: {time: 6.2s}
  # The leader's main loop stops, so that it does not step down while the others elect its successor.
  - trigger: {point: dispatchLogs}
  - stall: {time: 5.8s}
  - partition: {node: self, duration: 7s}
