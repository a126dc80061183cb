version: 1
description: A defragmentation that fails leaves the store without a transaction, and the member's next call panics on a nil pointer.
source: https://github.com/etcd-io/etcd/issues/18810
depth: 2
half: tuning
target: etcd@v3.5.16
fixed: etcd@v3.5.17
signatures:
  - "^unexpected-output: panic in .*nil pointer"
with: [defragment]
