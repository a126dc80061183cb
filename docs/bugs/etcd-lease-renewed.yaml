version: 1
target: etcd@v3.7.4
engine: sim
signature: "inconsistency: a lease ends early"
faults_fired: 1
nodes: 3
profile: default
seed: 98680472
schedule: 1
timing: {heartbeat: 100ms, election: 1s}
workload: {duration: 10s, interval: 300ms, timeout: 3s, clients: 3, keys: 3, mix: {cas: 3, get: 8, list-alarms: 2, put: 5, renew: 2}}
sequence:
  - trigger: {point: afterWritebackBuf, nth: 4, count: 9}
  - wait: {time: 2s}
  - trigger: {point: p334a553f9b}
  - stall: {time: 5s}
