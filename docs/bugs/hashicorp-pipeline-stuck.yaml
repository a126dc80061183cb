version: 1
target: hashicorp-raft@v1.7.3
signature: "inconsistency: replicas differ: one never catches up"
nodes: 3
timing: {heartbeat: 100ms, election: 1s}
knobs: {trailing-logs: 10240}
workload: {duration: 8s, interval: 100ms}
sequence:
  - netdelay: {node: leader, time: 100ms, duration: 8s}
  - wait: {time: 1500ms}
  - diskerror: {node: follower, duration: 200ms}
  - wait: {time: 1500ms}
  - diskerror: {node: follower, duration: 200ms}
  - wait: {time: 1500ms}
  - diskerror: {node: follower, duration: 200ms}
  - wait: {time: 1500ms}
  - diskerror: {node: follower, duration: 200ms}
