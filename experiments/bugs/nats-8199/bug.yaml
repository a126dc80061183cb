version: 1
description: A server whose disk fills deletes its Raft log of the metadata. If a majority do, they start again as a new cluster, and delete their streams as orphans.
source: https://github.com/nats-io/nats-server/pull/8199
depth: 2
half: tuning
target: nats@v2.12.8
fixed: nats@v2.12.9
signatures:
  - "^inconsistency: the stream is gone"
with: [diskfull]
without: [powerloss]
