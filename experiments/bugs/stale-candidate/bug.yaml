version: 1
description: A node votes for a candidate whose log is shorter than its own, because it compares last terms and not last indexes.
depth: 2
half: tuning
target: etcd@v3.7.4
module: go.etcd.io/raft/v3@v3.7.0
edits:
  - file: log.go
    old: "their.term == our.term && their.index >= our.index"
    new: "their.term == our.term"
signatures:
  - "^inconsistency: (different entries committed|replicas differ|history is not linearizable|one write has two revisions)"
  - "^unexpected-output: panic in raft\\."
