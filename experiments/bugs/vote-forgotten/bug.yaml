version: 1
description: A node that restarts forgets its vote, and may vote again in the same term.
depth: 1
half: tuning
target: etcd@v3.7.4
module: go.etcd.io/raft/v3@v3.7.0
edits:
  - file: raft.go
    old: "r.Vote = state.GetVote()"
    new: "r.Vote = None"
signatures:
  - "^cluster-status: (a vote is forgotten|two (votes|leaders) in one term)"
  - "^inconsistency: (different entries committed|replicas differ|history is not linearizable)"
with: [restart]
