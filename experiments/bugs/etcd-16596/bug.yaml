version: 1
description: A power cut in the first boot tears the first write of the store, and the member never starts.
source: https://github.com/etcd-io/etcd/issues/16596
depth: 2
half: tuning
target: etcd@v3.7.4
unfixed: open
signatures:
  - "failed to open database"
  - "panic in common\\.\\(\\*Page\\)\\.FastCheck: fault" # the file ends before a page that its header names
  - "panic in common\\.\\(\\*Page\\)\\.IsFreelistPage: fault" # the same, when that page is the list of free pages
with: [powerloss]
