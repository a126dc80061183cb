# Figure 10: every strategy on six bugs of graded depth. Three are of the held-out half.
version: 1
experiments:
  - kind: bugs
    bugs: [conflict-kept, etcd-15271, own-vote-unsaved, deposed-leader-denies, unconfirmed-read, early-read]
    strategies: [conan, paper-algorithm, no-feedback, random, bruteforce, jepsen]
    rounds: 250
    repetitions: 5
