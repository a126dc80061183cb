version: 1
description: A follower panics when its search for a conflict runs into the compacted log (the paper's Figure 1).
source: https://github.com/etcd-io/raft/pull/36
depth: 3
half: held-out
target: etcd@v3.7.4
# No release had it, so the check that the fix removed is put back.
module: go.etcd.io/raft/v3@v3.7.0
edits:
  - file: raft.go
    old: "r.raftLog.findConflictByTerm(hintIndex, m.GetLogTerm())\n"
    new: "r.raftLog.findConflictByTerm(hintIndex, m.GetLogTerm())\n\tif _, err := r.raftLog.term(hintIndex); err != nil {\n\t\tr.logger.Panicf(\"no term for the hint %d: %v\", hintIndex, err)\n\t}\n"
signatures:
  - "^unexpected-output: panic in raft\\..*handleAppendEntries: no term for the hint"
