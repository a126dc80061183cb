version: 1
description: A second snapshot deletes the file of one that is not yet applied, and the member panics.
source: https://github.com/etcd-io/etcd/issues/18055
depth: 3
half: tuning
target: etcd@v3.7.4
unfixed: open when last seen
signatures:
  - "^unexpected-output: panic in .*applySnapshot: failed to open snapshot backend"
