version: 1
description: A transaction that only reads panics if its client gives up part of the way through.
source: https://github.com/etcd-io/etcd/issues/14110
depth: 1
half: tuning
target: etcd@v3.5.4
fixed: etcd@v3.5.5
signatures:
  - "unexpected error during txn$"
