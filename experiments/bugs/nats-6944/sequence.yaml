# Two leaders in turn die with an entry that they have not sent. The first is elected again, and dies once it has
# caught the third node up on that entry alone. The second then wins, since its own entry has the later term.
version: 1
nodes: 3
timing: {election: 4s, heartbeat: 1s}
workload: {duration: 10s, interval: 5s, timeout: 2s, clients: 1, mix: {append: 1}}
sequence:
  - wait: {time: 2s}
  - trigger: {when: before, role: leader, op: send, message: AppendEntry, group: "S-*"}
  - restart: {node: self, down: 10s}
  - trigger: {when: before, role: leader, op: send, message: AppendEntry, group: "S-*"}
  - restart: {node: self, down: 30s}
  - trigger: {when: before, role: leader, op: send, message: CatchupEntry, group: "S-*", nth: 2, within: 30s}
  - stall: {time: 100ms}
  - restart: {node: self, down: 45s}
