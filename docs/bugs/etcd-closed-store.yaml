version: 1
target: etcd@v3.7.5
signature: "unexpected-output: panic in bbolt.(*Tx).Bucket: runtime error: invalid memory address or nil pointer dereference"
nodes: 3
timing: {heartbeat: 100ms, election: 1s}
workload: {duration: 20s, interval: 100ms, timeout: 1s, clients: 3, keys: 3, mix: {auth: 1, local-read: 4, put: 4}}
sequence:
  - wait: {time: 2s}
  - partition: {node: n3, duration: 8s}
  - trigger: {point: applyAfterOpenSnapshot}
  - stall: {time: 1ms}
  # By the fifth sync from here, the old store is often closed, and the alarms are being restored.
  - trigger: {point: disk-sync, node: n3, nth: 5}
  - stall: {time: 3s}
