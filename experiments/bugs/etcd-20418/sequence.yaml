# n2 is slow, so it repeats a read that the leader has already answered. Old heartbeat replies with that
# read's id then reach the leader after it is cut off, and confirm its own newer reads too.
version: 1
nodes: 5
timing: {heartbeat: 20ms, election: 250ms}
workload: {duration: 3s, interval: 60ms, timeout: 800ms, clients: 2, mix: {put: 1}}
sequence:
  - netdelay: {node: n2, time: 1s, duration: 6s}
  - wait: {time: 1500ms}
  - trigger: {when: before, role: leader, op: receive, message: MsgHeartbeatResp, count: 450}
  - delay: {time: 2s}
  - trigger: {when: before, role: leader, op: receive}
  - partition: {node: n1, with: [n2], duration: 2500ms}
