# A slow sync holds the store's lock until the readers behind it have timed out.
version: 1
nodes: 1
workload: {interval: 10ms, timeout: 50ms, clients: 5, mix: {put: 1, read-txn: 3}}
sequence:
  - wait: {time: 200ms}
  - slowdisk: {node: n1, time: 100ms, duration: 500ms}
