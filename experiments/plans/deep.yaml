# The processor time that each strategy needs for four real bugs of depth 3. They were named before any run, but the search was
# tuned on two of them: see docs/bugs/benchmark.md. All strategies get three nodes, on which each of the bugs shows.
version: 1
experiments:
  - kind: bugs
    name: deep
    bugs: [etcd-18055, etcd-20340, etcd-20418, hashicorp-697]
    strategies: [conan, random, paper-algorithm, jepsen, bruteforce]
    nodes: 3
    total_time: 10m # twenty processor minutes on two cores
    repetitions: 8
