version: 1
description: A restarted member skips the promotion of a learner that was later removed. Its store of members is then damaged, and it panics at every start.
source: https://github.com/etcd-io/etcd/issues/20340
depth: 3
half: tuning
target: etcd@v3.6.3
fixed: etcd@v3.6.4
signatures:
  - "failed to nodeToMember"
with: [replace]
