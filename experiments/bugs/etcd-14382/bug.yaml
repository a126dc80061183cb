version: 1
description: Listing alarms does not move the applied index that is saved, so a snapshot gets ahead of the store, and the member never starts again.
source: https://github.com/etcd-io/etcd/issues/14382
depth: 2
half: held-out
target: etcd@v3.5.4
fixed: etcd@v3.5.5
signatures:
  - "failed to recover vN backend from snapshot"
with: [list-alarms]
