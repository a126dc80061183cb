version: 1
description: A new leader answers a linearizable read before it has committed an entry of its own term, so the read misses its predecessor's last writes.
source: https://github.com/rqlite/rqlite/pull/1957
depth: 2
half: tuning
target: rqlite@v8.32.3
fixed: rqlite@v8.32.4
signatures:
  - "^inconsistency: history is not linearizable: stale read"
without: [powerloss, diskfull, diskerror] # which lose data in this release in other ways
