# The leader dies with writes answered that the others do not know to be committed. Its successor's appends are then
# lost for a while, but not the heartbeats that confirm its reads.
version: 1
nodes: 3
workload: {duration: 1500ms, interval: 10ms, timeout: 100ms, clients: 4, keys: 10, mix: {put: 1}}
sequence:
  - wait: {time: 300ms}
  - trigger: {when: after, role: leader, op: receive, message: AppendEntriesResponse}
  - restart: {node: n1, down: 1500ms}
  - trigger: {when: before, role: leader, op: send, message: AppendEntriesRequest, count: 8}
  - drop
