version: 1
target: nats@v2.15.4
signature: "unexpected-output: assertion failed: WAL truncate lost commits"
nodes: 3
timing: {election: 4s, heartbeat: 1s}
workload: {duration: 10s, interval: 4s, timeout: 2s, clients: 1, mix: {append: 1}}
sequence:
  # The stream's next leader takes a snapshot, and starts a new block of its log.
  - wait: {time: 2s}
  - restart: {node: leader}
  - trigger: {when: after, role: leader, op: send, message: AppendEntry, group: "S-*"}
  - stall: {time: 1ms}
  - wait: {time: 50ms}
  # It stores the first entry of that block, and is killed before it sends it.
  - trigger: {when: before, role: leader, op: send, message: AppendEntry, group: "S-*"}
  - restart: {node: self, down: 10s}
  # Back as a follower, it truncates the entry in processAppendEntry, which removes the block.
  - trigger: {point: pb6a52f6d75}
  - stall: {time: 1ms}
  - wait: {time: 2s}
  - powerloss: {node: all}
