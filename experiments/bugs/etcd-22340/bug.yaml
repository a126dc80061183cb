version: 1
description: A member renames a snapshot that it has received without syncing the folder, and after a power cut panics at every start.
source: https://github.com/etcd-io/etcd/issues/22340
depth: 2
half: tuning
target: etcd@v3.7.1
fixed: etcd@v3.7.2
signatures:
  - "failed to recover vN backend from snapshot"
with: [powerloss]
