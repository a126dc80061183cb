version: 1
target: etcd@v3.7.4
replace: # a note: only the --replace flag applies these
  - go.etcd.io/raft/v3=/home/me/raft
nodes: 3
profile: default
seed: 31004347
network: packet
timing: {heartbeat: 20ms, election: 100ms}
workload: {duration: 1s, interval: 30ms, timeout: 300ms, clients: 1, keys: 10, mix: {put: 20, delete: 1, txn: 6, compact: 2, member: 1}}
knobs: {backend-batch-interval: "5ms", compaction-batch-limit: "2", gomaxprocs: "2", snapshot-count: "100000"}
signature: "inconsistency: different entries committed at one index"
sequence:
  - trigger: {when: before, role: follower, op: receive, message: MsgReadIndexResp, nth: 26, count: 20, within: 500ms}
  - drop: {}
  - trigger: {when: before, role: follower, op: send, message: MsgProp, node: follower, nth: 3, count: 14, within: 500ms}
  - stall: {time: 135ms}
  - partition: {node: leader, duration: 405ms, peers: [n1]}
  - trigger: {point: pbb0bb3a821, nth: 2, count: 2, within: 500ms}
  - stall: {time: 45ms}
  - trigger: {when: before, role: follower, op: receive, message: MsgHeartbeat, nth: 85, within: 500ms}
  - duplicate: {time: 320ms}
  - restart: {node: leader}
  - trigger: {when: before, role: follower, op: send, message: MsgReadIndex, nth: 27, count: 2, within: 500ms}
  - partition: {node: self, duration: 545ms, direction: in}
  - partition: {node: self, duration: 335ms, direction: out}
  - wait: {time: 315ms}
  - partition: {node: leader, duration: 135ms, peers: [n2]}
  - restart: {node: n1, down: 250ms}
  - trigger: {when: before, role: follower, op: receive, message: MsgApp, nth: 2, within: 500ms}
  - duplicate: {time: 310ms}
