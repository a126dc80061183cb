version: 1
description: A member saves an entry's applied index without its data, and after a crash skips the entry for good.
source: https://github.com/etcd-io/etcd/issues/13766
depth: 2
half: held-out
target: etcd@v3.5.2
fixed: etcd@v3.5.3
signatures:
  - "^inconsistency: (replicas differ|one write has two revisions|two writes have one revision|a read does not match its revision)"
with: [restart]
without: [defragment, nodes=1] # this release has etcd-14685 and etcd-14370 too
