version: 1
description: A snapshot's data is not synced before the log behind it is cut.
depth: 2
half: tuning
target: hashicorp-raft@v1.7.2
module: github.com/hashicorp/raft@v1.7.2
edits:
  - file: file_snapshot.go
    old: "s.stateFile.Sync()"
    new: "error(nil)"
signatures:
  - "^unexpected-output: .*(snapshot|log not found)"
with: [powerloss]
