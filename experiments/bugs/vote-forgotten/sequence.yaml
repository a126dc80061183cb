# The old leader misses an election. Both voters restart as it ends, and the winner is cut off, so the
# old leader stands in the same term.
version: 1
nodes: 3
sequence:
  - partition: {node: n1, duration: 450ms}
  - trigger: {when: after, role: candidate, op: receive, message: MsgVoteResp}
  - partition: {node: self, duration: 1500ms}
  - restart: {node: n2}
  - restart: {node: n3}
