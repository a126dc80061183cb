version: 1
description: A follower keeps a conflicting entry at the index of a snapshot that it installs, refuses the next append, and is sent the snapshot again without end.
source: https://github.com/hashicorp/raft/issues/697
unfixed: open
depth: 3
half: held-out
target: hashicorp-raft@v1.7.2
signatures:
  - "^inconsistency: replicas differ"
# This release has other ways to leave a replica behind: hashicorp-695, a follower's own snapshot if few entries
# outlive it, and a pipeline that hangs after a disk fault.
without: [symptom, trailing-logs=1, diskfull, diskerror]
