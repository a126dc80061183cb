version: 1
description: Compaction at the revision of a deletion discards it, so a watch that is catching up misses it.
source: https://github.com/etcd-io/etcd/issues/18089
depth: 1
half: tuning
target: etcd@v3.5.15
fixed: etcd@v3.5.16
signatures:
  - "^inconsistency: a watch misses a deletion$"
