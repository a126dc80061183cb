version: 1
description: A write checks the role and reads the term in two steps, so a deposed leader appends an entry in its successor's term, and applies it.
source: docs/bugs/other-systems.md
unfixed: not reported
depth: 3
half: tuning
target: dcf@v5.1.0
signatures:
  - "^inconsistency: different entries committed at one index, in one term"
