# The first leader's term is 2, so 3 less is the largest term. Its restart forces an election.
version: 1
nodes: 3
sequence:
  - trigger: {when: before, role: leader, op: send, message: AppendEntriesRequest, nth: 5, count: 2}
  - term: {by: -3}
  - wait: {time: 20ms}
  - restart: {node: n1}
