version: 1
description: A candidate counts its own vote without recording it, and so also votes for a rival in the same term.
depth: 2
half: tuning
target: hashicorp-raft@v1.7.2
module: github.com/hashicorp/raft@v1.7.2
edits:
  - file: raft.go
    old: "r.persistVote(req.Term, req.RPCHeader.Addr)"
    new: "r.stable.SetUint64(keyCurrentTerm, req.Term)"
signatures:
  - "^cluster-status: two leaders in one term"
