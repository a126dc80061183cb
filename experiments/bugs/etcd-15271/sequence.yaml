# A watch on n3 gets some events, and then n3 falls so far behind that it needs a snapshot.
version: 1
nodes: 3
workload: {interval: 10ms, watchers: 1, mix: {put: 1}}
sequence:
  - wait: {time: 400ms}
  - partition: {node: n3, duration: 600ms}
