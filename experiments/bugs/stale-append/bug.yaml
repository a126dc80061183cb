version: 1
description: A follower panics on an append that a snapshot has overtaken, as the paper's Figure 1 draws it.
depth: 2
half: tuning
target: etcd@v3.7.4
module: go.etcd.io/raft/v3@v3.7.0
edits:
  - file: raft.go
    old: "if a.prev.index < r.raftLog.committed {"
    new: "if false {"
  - file: raft.go
    old: "r.raftLog.findConflictByTerm(hintIndex, m.GetLogTerm())\n"
    new: "r.raftLog.findConflictByTerm(hintIndex, m.GetLogTerm())\n\tif _, err := r.raftLog.term(hintIndex); err != nil {\n\t\tr.logger.Panicf(\"no term for the hint %d: %v\", hintIndex, err)\n\t}\n"
signatures:
  - "^unexpected-output: panic in raft\\..*handleAppendEntries: no term for the hint"
