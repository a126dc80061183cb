version: 1
nodes: 3
workload: {duration: 500ms, interval: 2ms, clients: 4}
sequence:
  - trigger: {when: after, role: follower, op: receive, message: APPEND_ENTRIES, nth: 20}
  - pause: {node: self, duration: 500ms}
  - partition: {node: leader, duration: 600ms}
