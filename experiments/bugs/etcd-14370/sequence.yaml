# The Raft thread waits just after it hands a write over, while another applies it and answers. Then the kill lands.
# Only the fixed release has saved the write by then.
# There are two tries, because the marker is also passed with nothing to save.
version: 1
nodes: 1
workload: {clients: 1, keys: 30, mix: {put: 1}}
sequence:
  - trigger: {point: raftBeforeLeaderSend, nth: 5}
  - stall: {time: 20ms}
  - restart: {node: self}
  - wait: {time: 700ms}
  - trigger: {point: raftBeforeLeaderSend, nth: 5}
  - stall: {time: 20ms}
  - restart: {node: self}
