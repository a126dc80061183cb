version: 1
description: Defragmentation saves applied entries without their index, so a crash during it has them applied again.
source: https://github.com/etcd-io/etcd/pull/14685
depth: 2
half: tuning
target: etcd@v3.5.5
fixed: etcd@v3.5.6
signatures:
  - "^inconsistency: one write has two revisions$"
