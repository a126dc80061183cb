version: 1
nodes: 5
workload: {duration: 1s, interval: 8ms, timeout: 600ms, clients: 3, keys: 10, mix: {put: 20, delete: 1, insert: 12, list: 4}}
signature: "out-of-service: writes fail"
sequence:
  - trigger: {when: before, role: leader, op: receive, message: AppendEntriesResponse, nth: 10, count: 39, within: 500ms}
  - drop
