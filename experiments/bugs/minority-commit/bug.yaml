version: 1
description: The leader commits an entry that two of five nodes hold, because its majority is n/2 and not n/2+1.
depth: 2
half: tuning
target: etcd@v3.7.4
module: go.etcd.io/raft/v3@v3.7.0
edits:
  - file: quorum/majority.go
    old: "pos := n - (n/2 + 1)"
    new: "pos := n - max(1, n/2)"
signatures:
  - "^inconsistency: (different entries committed|replicas differ|history is not linearizable|one write has two revisions)"
  - "^unexpected-output: panic in raft\\."
