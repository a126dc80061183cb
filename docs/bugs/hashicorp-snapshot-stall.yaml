version: 1
target: hashicorp-raft@v1.7.3
signature: "out-of-service: writes fail"
nodes: 3
timing: {heartbeat: 100ms, election: 1s}
knobs: {trailing-logs: 1, snapshot-every: 5}
workload: {duration: 3s, interval: 100ms}
sequence:
  - trigger: {when: before, role: leader, op: receive, message: AppendEntriesResponse, nth: 10, count: 20, within: 3s}
  - drop
