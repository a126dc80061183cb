version: 1
description: A snapshot that is taken but never saved, as after a change of membership, empties the write-ahead log all the same. The next one misses those pages, and a restart loses data.
source: https://github.com/rqlite/rqlite/pull/1905
depth: 2
half: held-out
target: rqlite@v8.30.4
fixed: rqlite@v8.30.5
signatures:
  - "^inconsistency: a row is lost"
  - "database disk image is malformed"
without: [powerloss, diskfull, diskerror] # which lose data in this release in other ways
