# The Raft thread waits before it saves, while another applies the write and answers. Then the kill lands.
# There are two tries, because the marker is also passed with nothing to save.
version: 1
nodes: 1
workload: {clients: 1, keys: 30, mix: {put: 1}}
sequence:
  - trigger: {point: raftBeforeSave, nth: 5}
  - stall: {time: 20ms}
  - restart: {node: self}
  - wait: {time: 700ms}
  - trigger: {point: raftBeforeSave, nth: 5}
  - stall: {time: 20ms}
  - restart: {node: self}
