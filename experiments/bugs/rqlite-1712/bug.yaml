version: 1
description: An election at the largest term wraps the term around to 0. Then no leader is elected, or one is in a term that has been used.
source: https://github.com/rqlite/rqlite/issues/1712
paper_number: 4
unfixed: open
depth: 2
half: tuning
target: rqlite@v8.18.1
signatures:
  - "^cluster-status: a term wraps around"
