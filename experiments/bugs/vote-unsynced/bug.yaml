version: 1
description: A term and a vote are written to the log, but not synced before the vote is given.
depth: 2
half: held-out
target: etcd@v3.7.4
module: go.etcd.io/raft/v3@v3.7.0
edits:
  - file: rawnode.go
    old: "return entsnum != 0 || st.GetVote() != prevst.GetVote() || st.GetTerm() != prevst.GetTerm()"
    new: "return entsnum != 0"
signatures:
  - "^cluster-status: (a vote is forgotten|two votes in one term|two leaders in one term)"
# etcd buffers what it has not synced, so a plain kill can show this too.
