version: 1
target: etcd@v3.7.4
signature: "unexpected-output: panic in raft.(*raft).loadState: N state.commit N is out of range [N]"
nodes: 3
timing: {heartbeat: 100ms, election: 1s}
workload: {duration: 5s, interval: 60ms, mix: {put: 1}}
sequence:
  # A follower has made a snapshot of its own in EtcdServer.snapshot, and is slow to save it.
  - trigger: {point: p26fbc8532e, node: n3}
  - stall: {time: 4s}
  # Meanwhile it falls behind, and saves a newer one from the leader.
  - trigger: {when: before, role: leader, op: send, message: MsgApp, peer: n3, count: 120}
  - drop
  - trigger: {point: applyBeforeOpenSnapshot}
  - restart: {node: self}
