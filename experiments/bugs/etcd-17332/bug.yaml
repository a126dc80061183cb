version: 1
description: A write times out at its client, and takes effect all the same. etcd's guarantees allow it.
source: https://github.com/etcd-io/etcd/issues/17332
paper_number: 1
depth: 1
half: tuning
target: etcd@v3.7.4
unfixed: closed without a fix
signatures:
  - "^inconsistency: a write reported as failed took effect"
