# A follower's round trip to the leader takes longer than it waits.
version: 1
nodes: 3
workload: {clients: 4}
sequence:
  - wait: {time: 100ms}
  - netdelay: {node: n3, time: 70ms, duration: 800ms}
