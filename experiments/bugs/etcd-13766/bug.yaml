version: 1
description: A member saves an entry's applied index without its data, and after a crash skips the entry for good.
source: etcd issue 13766
depth: 2
half: held-out
target: etcd@v3.5.2
fixed: etcd@v3.5.3
signatures:
  - "^inconsistency: replicas differ"
