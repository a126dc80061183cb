version: 1
description: A watch on a member that catches up by snapshot is sent its old events again.
source: https://github.com/etcd-io/etcd/issues/15271
depth: 1
half: held-out
target: etcd@v3.5.7
fixed: etcd@v3.5.8
signatures:
  - "^inconsistency: a watch goes back in time$"
