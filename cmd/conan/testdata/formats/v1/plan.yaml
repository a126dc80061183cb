version: 1
seed: 7
strategies:
  bursts: python3 strategy.py
experiments:
  - {name: hunt, kind: bugs, bugs: [conflict-kept], strategies: [conan, bursts], rounds: 250, time: 10m, repetitions: 2}
  - {kind: coverage, targets: [etcd], profile: paper, nodes: 3, rounds: 10}
  - {kind: points, targets: [etcd], points: [static, etcd-llm], rounds: 10}
  - {kind: overhead, targets: [etcd], time: 10s}
  - {kind: delays, targets: [etcd], cap: 10s, bisections: 1}
