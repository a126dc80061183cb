# Four real bugs of depth 3 from the held-out half, named before any run, and the processor time that each strategy needs for them.
version: 1
experiments:
  - kind: bugs
    name: deep
    bugs: [etcd-18055, etcd-20340, etcd-20418, hashicorp-697]
    strategies: [conan, random, paper-algorithm, jepsen, bruteforce]
    total_time: 20m
    repetitions: 8
