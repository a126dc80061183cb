version: 1
description: A heartbeat of a newer term is handled beside the main loop, so a deposed leader writes an entry in its successor's term, and keeps it.
source: https://github.com/hashicorp/raft/issues/695
unfixed: open
depth: 3
half: tuning
target: hashicorp-raft@v1.7.2
signatures:
  - "^inconsistency: different entries committed at one index, in one term"
