version: 1
signature: "inconsistency: replicas differ: at unknown positions"
nodes: 3
timing: {election: 1s}
knobs: {snapshot-every: 100}
workload: {duration: 3s, interval: 100ms, clients: 1, mix: {insert: 1}}
sequence:
  - wait: {time: 1s}
  - diskfull: {node: follower, duration: 300ms}
