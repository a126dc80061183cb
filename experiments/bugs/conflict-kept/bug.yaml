version: 1
description: A follower keeps entries that conflict with the leader's, because it compares indexes and not terms.
depth: 1
half: tuning
target: etcd@v3.7.4
module: go.etcd.io/raft/v3@v3.7.0
edits:
  - file: log.go
    old: "!l.matchTerm(id) {"
    new: "id.index > l.lastIndex() {"
signatures:
  - "^inconsistency: (different entries committed|replicas differ|history is not linearizable|one write has two revisions)"
  - "^unexpected-output: panic in raft\\."
