# The leader commits and answers a write, and dies before the others hear that it is committed.
# Its successor's appends are then lost for a while, but not the heartbeats that confirm its reads.
version: 1
nodes: 3
workload: {duration: 1500ms, interval: 10ms, timeout: 100ms, keys: 1}
sequence:
  - trigger: {when: before, role: leader, op: receive, message: MsgAppResp, nth: 20}
  - partition: {node: n1, duration: 1s}
  - trigger: {when: before, role: candidate, op: receive, message: MsgVoteResp}
  - trigger: {when: before, role: follower, op: receive, message: MsgApp, count: 20}
  - drop: {}
