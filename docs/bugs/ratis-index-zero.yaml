version: 1
nodes: 3
signature: "inconsistency: different entries committed at one index"
workload: {duration: 4s}
sequence:
  # The first leader is cut off as it takes office, so that only it has its entry at index 0.
  - trigger: {point: pcc61255428, during: boot}   # changeToLeader: state.becomeLeader()
  - partition: {node: self, duration: 4s}
  - stall: {time: 50ms}
