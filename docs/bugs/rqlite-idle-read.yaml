version: 1
signature: "out-of-service: reads fail until a write"
nodes: 1
timing: {election: 1s}
# One of rqlite's chores removes a member that does not exist, which adds a configuration to the log.
workload: {duration: 4s, interval: 200ms, clients: 1, mix: {get: 1, chore: 1}}
sequence:
  - wait: {time: 1s}
