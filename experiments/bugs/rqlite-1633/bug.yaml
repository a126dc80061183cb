version: 1
description: When a follower fails to forward a write, its client gets the bare error of a socket that is not the client's own.
source: https://github.com/rqlite/rqlite/pull/1633
paper_number: 3
depth: 1
half: held-out
target: rqlite@v8.18.0
fixed: rqlite@v8.18.1
signatures:
  - "^unexpected-output: client error: .*(tcp |EOF)"
