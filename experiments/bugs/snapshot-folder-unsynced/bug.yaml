version: 1
description: A snapshot is renamed into place without a sync of its folder, and the log behind it is cut.
depth: 2
half: held-out
target: hashicorp-raft@v1.7.2
module: github.com/hashicorp/raft@v1.7.2
edits:
  - file: file_snapshot.go
    old: "parentFH.Sync()"
    new: "error(nil)"
signatures:
  - "^unexpected-output: .*(snapshot|log not found)"
with: [powerloss]
