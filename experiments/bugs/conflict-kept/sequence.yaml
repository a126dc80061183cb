# One fault. The leader takes writes that it cannot commit, and is back before it needs a snapshot.
version: 1
nodes: 5
sequence:
  - trigger: {when: before, role: leader, op: receive, message: MsgProp, nth: 3}
  - partition: {node: leader, duration: 300ms}
