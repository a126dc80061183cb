# The leader's appends are held past the clients' deadline, while its heartbeats keep it in office.
version: 1
nodes: 3
oracles: [timed-out-writes]
workload: {timeout: 150ms, keys: 10, mix: {put: 1}}
sequence:
  - trigger: {when: before, role: leader, op: send, message: MsgApp, nth: 5, count: 300}
  - delay: {time: 500ms}
