version: 1
description: A follower cuts its log at any entry that it is sent twice, not only at a conflict, so a late copy of an append removes committed entries.
depth: 1
half: tuning
target: hashicorp-raft@v1.7.2
module: github.com/hashicorp/raft@v1.7.2
edits:
  - file: raft.go
    old: "if entry.Term != storeEntry.Term {"
    new: "if entry.Index <= storeEntry.Index {"
signatures:
  - "^inconsistency: committed entries removed from a log$"
  - "^inconsistency: different entries committed at one index$"
