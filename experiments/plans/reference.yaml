# The measurements in results/.
version: 1
experiments:
  - kind: coverage
    targets: [etcd, hashicorp-raft, rqlite]
    strategies: [conan, jepsen]
    nodes: 5
    rounds: 150
    repetitions: 3
  - kind: bugs
    bugs: [conflict-kept, minority-commit, stale-candidate]
    strategies: [conan, no-feedback, random, bruteforce, jepsen]
    rounds: 60
    repetitions: 4
  - kind: points
    targets: [etcd]
    points: [static, etcd-llm]
    rounds: 50
    repetitions: 3
  - kind: overhead
    targets: [etcd, hashicorp-raft, rqlite]
    nodes: 5
    time: 21s
    repetitions: 2
  - kind: delays
    targets: [etcd, hashicorp-raft, rqlite]
    nodes: 5
    cap: 40s
    bisections: 3
