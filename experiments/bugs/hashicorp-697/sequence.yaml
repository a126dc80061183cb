# The leader takes many writes that it cannot send, and is down while its successor writes fewer and
# takes a snapshot. Clients that give up at once keep writing at the same rate throughout.
version: 1
nodes: 3
knobs: {max-pending: 1024}
workload: {interval: 60ms, timeout: 20ms}
sequence:
  - trigger: {when: before, role: leader, op: send, message: AppendEntriesRequest, count: 2}
  - delay: {time: 1600ms}
  - wait: {time: 1500ms}
  - restart: {node: n1, down: 1100ms}
