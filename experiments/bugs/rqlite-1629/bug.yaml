version: 1
description: A follower that forwards a write to the leader sends it again when it times out, so one insert is stored several times.
source: https://github.com/rqlite/rqlite/pull/1629
paper_number: 2
depth: 1
half: tuning
target: rqlite@v8.17.0
fixed: rqlite@v8.18.0
signatures:
  - "^inconsistency: an insert is stored more than once"
