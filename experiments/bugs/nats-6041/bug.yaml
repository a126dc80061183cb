version: 1
description: The Raft logs ignore the setting to sync every write, so a power cut loses committed entries.
source: https://github.com/nats-io/nats-server/pull/6041
depth: 1
half: tuning
target: nats@v2.10.22
fixed: nats@v2.10.23
signatures:
  - "^inconsistency: different entries committed at one index"
with: [powerloss]
without: [diskfull, diskerror]
