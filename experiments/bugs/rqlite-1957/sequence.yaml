# The leader dies just after a commit that the others have not heard of. Its successor's first appends are then
# held, but not the heartbeats that confirm its reads.
version: 1
nodes: 3
workload: {duration: 1s, interval: 20ms, timeout: 400ms, clients: 4, keys: 3, mix: {put: 1}}
sequence:
  - trigger: {when: after, role: leader, op: receive, message: AppendEntriesResponse, nth: 20}
  - restart: {node: n1, down: 1s}
  - trigger: {when: before, role: leader, op: send, message: AppendEntriesRequest, count: 4}
  - delay: {time: 80ms}
