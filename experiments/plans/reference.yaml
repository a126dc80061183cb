# The default profile on the seeded and the easier real bugs, with points reached and overhead.
version: 1
experiments:
  - name: seeded
    kind: bugs
    bugs: [seeded]
    time: 10m
    repetitions: 3
  - name: real
    kind: bugs
    bugs: [etcd-14370, etcd-15220, etcd-15271, etcd-17332, etcd-17529, etcd-18089, rqlite-1629, rqlite-1633]
    time: 10m
    repetitions: 3
  - kind: coverage
    targets: [etcd, hashicorp-raft, rqlite]
    strategies: [conan, jepsen]
    nodes: 5
    rounds: 100
    repetitions: 2
  - name: coverage-dcf
    kind: coverage
    targets: [dcf]
    strategies: [conan, jepsen]
    nodes: 3
    rounds: 100
    repetitions: 2
  - kind: points
    targets: [etcd]
    points: [static, etcd-llm]
    rounds: 50
    repetitions: 2
  - kind: overhead
    targets: [hashicorp-raft, dcf]
    nodes: 5
    time: 12s
    repetitions: 4
  # Two boots of one build differ by more than instrumenting adds, so many short runs tell more than a few long ones.
  - name: overhead-boots
    kind: overhead
    targets: [etcd, rqlite]
    nodes: 5
    time: 3s
    repetitions: 100
  - kind: delays
    targets: [etcd, hashicorp-raft, rqlite]
    nodes: 5
    cap: 40s
    bisections: 3
