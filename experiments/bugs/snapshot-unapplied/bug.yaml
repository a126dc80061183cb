version: 1
description: A follower that installs a snapshot does not move its applied index up to it, and looks for entries that it never had.
depth: 1
half: tuning
target: hashicorp-raft@v1.7.2
module: github.com/hashicorp/raft@v1.7.2
edits:
  - file: raft.go
    old: "r.setLastApplied(req.LastLogIndex)"
    new: ""
signatures:
  - "^unexpected-output: panic in raft\\.\\(\\*Raft\\)\\.processLogs: "
