# Three default campaigns of ten minutes on each real bug.
version: 1
experiments:
  - kind: bugs
    name: real
    bugs: [real]
    time: 10m
    repetitions: 3
