# A burst that starts in the middle of a broadcast. One follower gets the entry, and then nobody hears
# from the leader until another is elected.
version: 1
nodes: 5
sequence:
  - trigger: {when: before, role: leader, op: receive, message: MsgProp, nth: 3}
  - trigger: {when: before, role: leader, op: send, nth: 2, count: 70}
  - drop: {}
