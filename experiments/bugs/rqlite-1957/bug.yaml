version: 1
description: A new leader serves a linearizable read before it has committed an entry of its own term, and so from stale data.
source: https://github.com/rqlite/rqlite/pull/1957
depth: 2
half: held-out
target: rqlite@v8.32.3
fixed: rqlite@v8.32.4
signatures:
  - "^inconsistency: (history is not linearizable|a row is lost)"
without: [pause, stall, delay, netdelay] # with these, later releases have a stale read of another cause
