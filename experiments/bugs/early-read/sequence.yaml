# The leader's messages wait in its queue, so it dies with writes answered that the others do not know to be
# committed. Its successor's appends are then lost for a while, but not the heartbeats that confirm its reads.
version: 1
nodes: 3
timing: {heartbeat: 20ms, election: 250ms}
workload: {duration: 1500ms, interval: 20ms, timeout: 400ms, clients: 6, keys: 10, mix: {put: 1}}
sequence:
  - trigger: {when: before, role: leader, op: send, count: 200}
  - delay: {time: 60ms}
  - trigger: {when: before, role: leader, op: send}
  - restart: {node: n1, down: 1500ms}
  - trigger: {when: before, role: leader, op: send, message: MsgApp, count: 200}
  - drop: {}
