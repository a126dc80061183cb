version: 1
description: A leader whose disk stalls does not learn that it is deposed, and revokes leases that its successor is renewing.
source: https://github.com/etcd-io/etcd/issues/15247
depth: 2
half: held-out
target: etcd@v3.5.12
fixed: etcd@v3.5.13
signatures:
  - "^inconsistency: a lease ends early"
without: [pause, stall] # with which the newest release also ends leases early, in two other ways
