version: 1
description: A new leader answers a read index before it has committed an entry of its own term.
depth: 3
half: tuning
target: etcd@v3.7.4
module: go.etcd.io/raft/v3@v3.7.0
edits:
  - file: raft.go
    old: "if !r.committedEntryInCurrentTerm() {\n\t\t\tr.pendingReadIndexMessages"
    new: "if false {\n\t\t\tr.pendingReadIndexMessages"
signatures:
  - "^inconsistency: (history is not linearizable|the revision goes back)"
