version: 1
description: A follower's replies during a catch-up count for a quorum, so a leader commits an entry of an earlier term, which the next leader replaces.
source: https://github.com/nats-io/nats-server/pull/6944
depth: 3
half: tuning
target: nats@v2.11.4
fixed: nats@v2.11.5
signatures:
  - "^inconsistency: different entries committed at one index$"
without: [powerloss, diskfull, diskerror]
