version: 1
description: A node that hears of a newer term takes the leader's word for the term of its own last entry, so a killed leader keeps an entry that it never sent, and applies it.
source: https://github.com/nats-io/nats-server/pull/5957
depth: 2
half: held-out
target: nats@v2.10.22
fixed: nats@v2.10.23
signatures:
  - "^inconsistency: different entries committed at one index$"
with: [restart]
without: [powerloss, diskfull, diskerror]
