version: 1
target: hashicorp-raft@v1.7.3
signature: "unexpected-output: panic in raft.(*Raft).processLogs: log not found"
nodes: 3
seed: 716471093
timing: {heartbeat: 100ms, election: 1s}
workload: {duration: 20s, interval: 600ms, timeout: 4.8s, clients: 2, keys: 3, patient: 2, slow_after: 500, mix: {get: 1}}
knobs: {pipeline: "false", pre-vote: "false", trailing-logs: "1"}
sequence:
  - wait: {time: 1.75s}
  - diskfull: {node: leader, duration: 11.35s}
  - trigger: {when: before, role: candidate, op: send, message: RequestVoteRequest, nth: 2, count: 4, within: 5s}
  - diskerror: {node: follower, duration: 18.8s}
  - drop: {}
  - wait: {time: 1s}
  - diskerror: {node: leader, duration: 11.1s}
  - wait: {time: 5.2s}
  - netloss: {node: n3, percent: 100, duration: 14.25s}
  - slowdisk: {node: leader, time: 7.45s, duration: 11.15s}
