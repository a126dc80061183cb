version: 1
target: hashicorp-raft@v1.7.3
signature: "unexpected-output: panic in raft.(*Raft).processLogs: log not found"
nodes: 3
seed: 430254050
timing: {heartbeat: 100ms, election: 1s}
workload: {duration: 10s, interval: 600ms, timeout: 4.8s, clients: 2, keys: 3}
knobs: {pipeline: "false"}
sequence:
  - wait: {time: 2s}
  - netdelay: {node: n3, time: 3s, duration: 30s}
  - wait: {time: 4s}
  - wait: {time: 800ms}
  - netdelay: {node: leader, time: 20s, duration: 5s}
  - powerloss: {node: n2}
  - wait: {time: 4s}
  - trigger: {when: after, role: leader, op: receive, message: HeartbeatResponse}
  - netdelay: {node: self, time: 7s, duration: 30s}
  - wait: {time: 30s}
  - trigger: {when: before, role: candidate, op: receive, message: InstallSnapshotRequest, count: 3}
  - partition: {node: leader, duration: 30s, with: [n1]}
