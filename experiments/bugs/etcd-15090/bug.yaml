version: 1
description: A power cut tears the log's last record, whose length then runs past the end of the file. That is taken for damage, and the member never starts.
source: https://github.com/etcd-io/etcd/issues/15090
depth: 2
half: tuning
target: etcd@v3.5.6
fixed: etcd@v3.5.7
signatures:
  - "fatal log line: discovery failed" # which etcd says of any failure to start
with: [powerloss]
