version: 1
target: nats@v2.15.4
engine: sim
signature: "inconsistency: different entries committed at one index"
faults_fired: 9
digest: "364915b14e18855f"
replays: {reproduced: 2, runs: 2}
nodes: 3
profile: default
seed: 655199603
timing: {heartbeat: 1s, election: 4s}
workload: {duration: 40s, interval: 2.4s, timeout: 12s, clients: 2, keys: 3, patient: 1, mix: {append: 6, cas: 6, chore: 1, delete: 1, get: 2, put: 5, records: 4}, value_size: 1024}
sequence:
  - wait: {time: 1.4s}
  - netloss: {node: follower, percent: 60, duration: 21.2s}
  - wait: {time: 5.8s}
  - netloss: {node: follower, percent: 30, duration: 5.8s}
  - netloss: {node: leader, percent: 30, duration: 18s}
  - wait: {time: 6.4s}
  - restart: {node: leader, down: 11.2s}
  - wait: {time: 14.8s}
  - restart: {node: leader, down: 13.6s}
  - trigger: {when: after, role: leader, op: send, message: AppendEntry, nth: 3}
  - powerloss: {node: self, with: [n3], down: 19.4s}
  - trigger: {point: disk-sync}
  - stall: {time: 15.2s}
  - powerloss: {node: self, with: [n2], down: 2.4s}
  - wait: {time: 15.4s}
  - powerloss: {node: leader}
