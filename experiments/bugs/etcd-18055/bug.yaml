version: 1
description: A second snapshot deletes the file of one that is not yet applied, and the member panics.
source: etcd issue 18055
depth: 3
half: held-out
target: etcd@v3.7.4
unfixed: open when last seen
signatures:
  - "^unexpected-output: panic in .*applySnapshot: failed to open snapshot backend"
