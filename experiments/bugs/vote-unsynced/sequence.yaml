# The power fails as soon as a vote has arrived, before the new leader's first entry has the voter's log synced.
version: 1
nodes: 3
sequence:
  - restart: {node: leader, down: 1s}
  - trigger: {when: after, role: candidate, op: receive, message: MsgVoteResp}
  - powerloss: {node: all}
