# An honest leader's append never reaches the panic. So a leader runs far ahead and dies, and one of its
# appends arrives with its successor's term, once the follower has compacted every entry of the old term.
version: 1
nodes: 3
workload: {duration: 3s, interval: 20ms, timeout: 20ms}
sequence:
  - trigger: {when: before, role: leader, op: send, message: MsgApp, nth: 5, count: 600}
  - drop: {}
  - trigger: {when: before, role: follower, op: receive, message: MsgApp, count: 4}
  - delay: {time: 1400ms}
  - term: {by: 1}
  - trigger: {when: before, role: leader, op: send}
  - restart: {node: leader, down: 1800ms}
