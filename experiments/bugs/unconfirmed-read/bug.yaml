version: 1
description: A leader answers a read index without asking a quorum whether it still leads.
depth: 2
half: held-out
target: etcd@v3.7.4
module: go.etcd.io/raft/v3@v3.7.0
edits:
  - file: raft.go
    old: "switch r.readOnly.option {\n\t// If more"
    new: "switch ReadOnlyLeaseBased {\n\t// If more"
signatures:
  - "^inconsistency: (history is not linearizable|the revision goes back)"
