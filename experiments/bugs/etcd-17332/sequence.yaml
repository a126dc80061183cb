# The leader's appends are held past the clients' deadline, while its heartbeats keep it in office.
version: 1
nodes: 3
oracles: [timed-out-writes]
workload: {keys: 10}
sequence:
  - trigger: {when: before, role: leader, op: send, message: MsgApp, nth: 5, count: 80}
  - delay: {time: 500ms}
