# The paper's method at the paper's scale. Run it in shards.
version: 1
experiments:
  - kind: coverage
    targets: [etcd, rqlite]
    strategies: [conan, jepsen]
    profile: paper
    nodes: 5
    rounds: 150
    repetitions: 10
  - kind: bugs
    bugs: [conflict-kept, minority-commit, stale-candidate]
    strategies: [conan, no-feedback, random, bruteforce, jepsen]
    profile: paper
    nodes: 5
    rounds: 150
    repetitions: 10
  - kind: overhead
    targets: [etcd, rqlite]
    nodes: 5
    time: 20s
    repetitions: 10
  - kind: delays
    targets: [etcd, rqlite]
    nodes: 5
    cap: 40s
    bisections: 4
    repetitions: 10
