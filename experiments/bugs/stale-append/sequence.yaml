# One append is held until its follower has taken a snapshot, and cut the log behind it.
version: 1
nodes: 3
workload: {interval: 10ms}
sequence:
  - trigger: {when: before, role: leader, op: send, message: MsgApp, nth: 3}
  - delay: {time: 1s}
