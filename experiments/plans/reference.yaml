# The measurements in results/.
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
