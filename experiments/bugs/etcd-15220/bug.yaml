version: 1
description: A requested progress notice is sent ahead of events that the watch has not had yet.
source: https://github.com/etcd-io/etcd/issues/15220
depth: 1
half: tuning
target: etcd@v3.5.7
fixed: etcd@v3.5.8
signatures:
  - "^inconsistency: a progress notice overtakes events$"
