# The first node to stand waits for the second, so both ask in one term. The votes are slow, so their
# requests cross, and the first winner is slow to say so.
version: 1
nodes: 3
knobs: {pre-vote: false}
sequence:
  - restart: {node: n1, down: 1500ms}
  - trigger: {point: electSelf}
  - stall: {time: 100ms}
  - trigger: {when: before, role: candidate, op: receive, message: RequestVoteResponse, count: 2}
  - delay: {time: 20ms}
  - trigger: {point: startStopReplication}
  - stall: {time: 80ms}
