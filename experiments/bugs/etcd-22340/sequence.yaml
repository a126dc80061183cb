# n2 falls so far behind that it is sent a snapshot. The power fails once the log's record of that is synced.
version: 1
nodes: 3
workload: {interval: 10ms, duration: 2s}
sequence:
  - restart: {node: n2, down: 500ms}
  - trigger: {point: raftAfterWALRelease, node: n2}
  - powerloss: {node: self}
