# What Table III says of each system. A plan skips one marked checkout unless --target supplies it.
version: 1
systems:
  etcd: {language: Go, protocol: Raft}
  hashicorp-raft: {language: Go, protocol: Raft}
  nats: {language: Go, protocol: Raft}
  rqlite: {language: Go, protocol: Raft, checkout: true}
  dcf: {language: C, protocol: Paxos, paper_name: openGauss, checkout: true}
