version: 1
description: A leader that steps down answers its waiting writes with "not the leader", though they are in its log and may yet commit.
depth: 2
half: held-out
target: hashicorp-raft@v1.7.2
module: github.com/hashicorp/raft@v1.7.2
edits:
  - file: raft.go
    old: "e.Value.(*logFuture).respond(ErrLeadershipLost)"
    new: "e.Value.(*logFuture).respond(ErrNotLeader)"
signatures:
  - "^inconsistency: history is not linearizable"
without: [symptom] # of hashicorp-695, which this release has too
