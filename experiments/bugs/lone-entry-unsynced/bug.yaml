version: 1
description: The log is synced for a batch of entries, but not for one that comes alone.
depth: 2
half: tuning
target: etcd@v3.7.4
module: go.etcd.io/raft/v3@v3.7.0
edits:
  - file: rawnode.go
    old: "return entsnum != 0 ||"
    new: "return entsnum > 1 ||"
signatures:
  - "^inconsistency: "
  - "^cluster-status: different entries committed"
  - "^unexpected-output: .*(tocommit|out of range|out of bound)"
# etcd buffers what it has not synced, so a plain kill can show this too.
