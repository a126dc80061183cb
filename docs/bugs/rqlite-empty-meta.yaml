version: 1
signature: "unexpected-output: exit (exit status 1): after failed to open store: failed to create snapshot store: check failed: failed to r"
nodes: 1
timing: {election: 1s}
workload: {duration: 5s, interval: 500ms, clients: 1, mix: {put: 1}}
knobs: {snapshot-every: "4"}
sequence:
  # The node is killed between emptying the snapshot's meta.json and writing it again.
  - trigger: {point: processSnapshotData}
  - stall: {time: 1ms}
  - trigger: {point: disk-write, nth: 2}
  - stall: {time: 10ms}
  - restart: {node: self}
