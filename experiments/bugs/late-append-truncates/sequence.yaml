# Copies of old appends reach the followers after the leader has gone, so it cannot repair their logs.
version: 1
nodes: 3
sequence:
  - trigger: {when: before, role: follower, op: receive, message: AppendEntriesRequest, nth: 10, count: 10}
  - duplicate: {time: 120ms}
  - wait: {time: 70ms}
  - restart: {node: leader, down: 600ms}
