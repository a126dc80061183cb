version: 1
description: A watch whose stream is full when compaction overtakes it is not told, and goes on without those events.
source: https://github.com/etcd-io/etcd/issues/17529
depth: 2
half: tuning
target: etcd@v3.5.12
fixed: etcd@v3.5.13
signatures:
  - "^inconsistency: a watch misses events$"
