version: 1
description: A one-node cluster acknowledges a write before its log is saved, and a crash then loses it.
source: https://github.com/etcd-io/etcd/issues/14370
depth: 2
half: tuning
target: etcd@v3.5.4
fixed: etcd@v3.5.5
signatures:
  - "^inconsistency: (history is not linearizable|the revision goes back|two writes have one revision|a read does not match its revision)"
with: [nodes=1, restart]
without: [defragment] # this release has etcd-14685 too
