# What each part of the default search is worth, in processor time, on bugs of the tuning half.
version: 1
experiments:
  - kind: bugs
    name: parts
    bugs: [etcd-14370, etcd-18810, nats-8199, own-vote-unsaved]
    strategies: [conan, random, without-branching, without-aim, without-situations, without-orders, without-variety, without-tactics, without-succession, without-thrift]
    total_time: 40s
    repetitions: 8
