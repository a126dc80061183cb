version: 1
description: If a node is killed before it has removed its last snapshot, it takes that one for the newest, and cannot start from it.
source: https://github.com/rqlite/rqlite/pull/1580
depth: 2
half: tuning
target: rqlite@v8.16.1
fixed: rqlite@v8.16.2
signatures:
  - "snapshot"
