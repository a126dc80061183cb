# A follower falls behind twice, and is slow to open the first snapshot. A leader keeps its log for 30 s
# after it sends one, so the second must come from its successor.
version: 1
nodes: 3
workload: {duration: 2s, interval: 10ms}
sequence:
  - trigger: {when: before, role: leader, op: send, message: MsgApp, peer: n3, count: 120}
  - drop: {}
  - trigger: {point: applyBeforeOpenSnapshot}
  - partition: {node: n1, peers: [n3], duration: 2s}
  - stall: {time: 3s}
  - wait: {time: 800ms}
  - restart: {node: n1, down: 1500ms}
