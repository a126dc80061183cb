version: 1
engine: live
nodes: 5
signature: "inconsistency: history is not linearizable: stale read"
sequence:
  - netdelay: {node: leader, time: 20ms, duration: 300ms}
  - wait: {time: 200ms}
  - pause: {node: leader, duration: 600ms}
