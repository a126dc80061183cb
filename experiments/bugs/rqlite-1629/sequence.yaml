# A follower's round trip to the leader takes longer than it waits, though its writes arrive.
version: 1
nodes: 3
workload: {clients: 12, timeout: 1s}
sequence:
  - wait: {time: 100ms}
  - netdelay: {node: n3, time: 70ms, duration: 1500ms}
