version: 1
target: nats@v2.15.4
signature: "inconsistency: different entries committed at one index"
nodes: 3
timing: {election: 4s, heartbeat: 1s}
workload: {duration: 20s, interval: 1s, timeout: 2s, clients: 1, mix: {append: 1}, value_size: 4096}
sequence:
  # n3 misses the writes that follow, so that only n1 and n2 have them.
  - wait: {time: 2s}
  - partition: {node: n3, duration: 18s}
  - wait: {time: 12s}
  # Committed entries queue up on n2, whose disk is full by the time that it applies them.
  - trigger: {point: applyStreamEntries, node: n2}
  - stall: {time: 3s}
  - wait: {time: 2.99s}
  - diskfull: {node: n2, duration: 1s}
  # n2 is killed while it deletes its Raft log, and then n1, which has the only other copy.
  - trigger: {point: disk-remove, node: n2, nth: 7, within: 1s}
  - restart: {node: n2, down: 2s}
  - restart: {node: n1, down: 30s}
