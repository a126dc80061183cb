# The paper's method at the paper's scale, with today's default search beside it. What can be simulated is.
version: 1
experiments:
  - kind: coverage
    targets: [etcd, rqlite]
    strategies: [conan, jepsen]
    profile: paper
    engine: sim
    nodes: 5
    rounds: 150
    repetitions: 10
  - name: coverage-default
    kind: coverage
    targets: [etcd, rqlite]
    nodes: 5
    rounds: 150
    repetitions: 10
  # The paper's #1 to #4.
  - kind: bugs
    bugs: [etcd-17332, rqlite-1629, rqlite-1633, rqlite-1712]
    strategies: [conan, no-feedback, random, bruteforce, jepsen]
    profile: paper
    engine: sim
    nodes: 5
    rounds: 150
    repetitions: 10
  - name: bugs-default
    kind: bugs
    bugs: [etcd-17332, rqlite-1629, rqlite-1633, rqlite-1712]
    nodes: 5
    rounds: 150
    repetitions: 10
  # DCF is written in C, so it runs live.
  - name: coverage-dcf
    kind: coverage
    targets: [dcf]
    strategies: [conan, jepsen]
    profile: paper
    nodes: 5
    rounds: 150
    repetitions: 5
  - kind: overhead
    targets: [etcd, rqlite, dcf]
    nodes: 5
    time: 20s
    repetitions: 10
  - kind: delays
    targets: [etcd, rqlite]
    nodes: 5
    cap: 40s
    bisections: 4
    repetitions: 10
