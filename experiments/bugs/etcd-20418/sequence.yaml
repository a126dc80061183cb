# The leader hears everything 2 s late, in two stages so that it never misses its quorum. Followers then
# repeat reads that it has answered. Once it is cut off, old heartbeat replies with the id of such a read
# still arrive, and confirm its own newer reads too.
version: 1
nodes: 3
timing: {heartbeat: 20ms, election: 250ms}
workload: {duration: 4s, interval: 40ms, timeout: 700ms, clients: 4, keys: 2, mix: {put: 1}}
sequence:
  - trigger: {when: before, role: leader, op: receive, message: MsgHeartbeatResp, count: 200}
  - delay: {time: 2s}
  - trigger: {when: before, role: leader, op: receive, count: 800}
  - delay: {time: 2s}
  - trigger: {when: before, role: leader, op: receive}
  - partition: {node: self, duration: 2500ms}
