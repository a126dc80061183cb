version: 1
description: A retried read index keeps its id, so an old heartbeat reply confirms newer reads, and a deposed leader serves stale data.
source: https://github.com/etcd-io/etcd/issues/20418
depth: 3
half: held-out
target: etcd@v3.6.8
fixed: etcd@v3.6.9
signatures:
  - "^inconsistency: (history is not linearizable|the revision goes back)"
