# The measurements in results/.
version: 1
experiments:
  - kind: coverage
    targets: [etcd, hashicorp-raft, rqlite]
    strategies: [conan, jepsen]
    rounds: 60
    repetitions: 5
  - kind: bugs
    bugs: [conflict-kept, minority-commit, stale-candidate]
    strategies: [conan, no-feedback, random, bruteforce, jepsen]
    rounds: 60
    repetitions: 5
  - kind: points
    targets: [etcd]
    points: [static, etcd-llm]
    rounds: 60
    repetitions: 5
  - kind: overhead
    targets: [etcd, hashicorp-raft, rqlite]
    time: 21s
    repetitions: 3
  - kind: delays
    targets: [etcd, hashicorp-raft, rqlite]
    cap: 40s
    bisections: 4
