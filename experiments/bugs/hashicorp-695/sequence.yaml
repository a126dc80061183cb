# The leader stalls as it is about to write an entry, and is cut off for long enough to be replaced.
# Its successor's heartbeats reach it before it goes on, even if they must wait a second for a lost dial to be tried again.
version: 1
nodes: 3
knobs: {trailing-logs: 10240} # or a snapshot would replace the entry
sequence:
  - trigger: {point: dispatchLogs, nth: 5, node: n1}
  - stall: {time: 1600ms}
  - partition: {node: n1, duration: 350ms}
