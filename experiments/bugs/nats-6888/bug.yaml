version: 1
description: A new leader of the metadata sends out its state before it has applied its whole log. After a few kills that state lacks a stream, and every node deletes it.
source: https://github.com/nats-io/nats-server/issues/6888
depth: 2
half: held-out
target: nats@v2.10.22
fixed: nats@v2.10.23
signatures:
  - "^inconsistency: the stream is gone$"
with: [restart]
without: [powerloss, diskfull, diskerror]
