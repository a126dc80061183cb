version: 1
target: etcd@v3.7.4
signature: "inconsistency: one write has two revisions"
nodes: 3
seed: 1
timing: {heartbeat: 100ms, election: 1s}
workload: {duration: 6s, interval: 100ms, timeout: 3s, watchers: 1, mix: {put: 1}}
sequence:
  - clock: {node: n2, rate: 2, duration: 5s}
  - slowdisk: {node: n2, time: 2s, duration: 2s}
