version: 1
description: By default a write is acknowledged at once and synced up to two minutes later, so a power cut loses it. This is documented behaviour.
source: https://github.com/nats-io/nats-server/issues/7564
depth: 1
half: held-out
target: nats@v2.15.3
unfixed: documented behaviour
signatures:
  - "^inconsistency: an acknowledged record is lost"
with: [powerloss]
