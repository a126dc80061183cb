# A stream's leader is killed between storing an entry and sending it, and is down until it has a successor.
version: 1
nodes: 3
timing: {election: 4s, heartbeat: 1s}
workload: {duration: 10s, interval: 20s, timeout: 2s, clients: 1, mix: {append: 1}}
sequence:
  - wait: {time: 2s}
  - trigger: {when: before, role: leader, op: send, message: AppendEntry, group: "S-*"}
  - restart: {node: self, down: 10s}
