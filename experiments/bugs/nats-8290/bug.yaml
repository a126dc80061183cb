version: 1
description: A node whose disk is full asks for and gives votes that it could not save, so after a restart a second leader is elected in the same term.
source: https://github.com/nats-io/nats-server/pull/8290
depth: 2
half: held-out
target: nats@v2.12.11
fixed: nats@v2.12.12
signatures:
  - "^cluster-status: two leaders in one term"
with: [diskfull]
without: [powerloss]
