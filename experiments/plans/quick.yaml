# Something in every table and figure, in under ten minutes on two cores. Too few runs to conclude from.
version: 1
experiments:
  - kind: coverage
    targets: [etcd]
    strategies: [conan, jepsen]
    rounds: 12
    repetitions: 2
  - kind: bugs
    bugs: [conflict-kept]
    strategies: [conan, no-feedback, random, bruteforce, jepsen]
    rounds: 12
    repetitions: 2
  - kind: points
    targets: [etcd]
    points: [static, etcd-llm]
    rounds: 8
    repetitions: 2
  - kind: overhead
    targets: [etcd]
    time: 9s
  - kind: delays
    targets: [etcd]
    cap: 8s
    bisections: 0
