# Two learners are promoted, and the first is removed again. With no snapshot, n1 goes through all of that when it restarts.
version: 1
nodes: 3
knobs: {snapshot-count: 100000}
workload: {interval: 200ms, clients: 1}
sequence:
  - replace: {node: n2}
  - wait: {time: 3s}
  - replace: {node: n3}
  - wait: {time: 3s}
  - replace: {node: n2}
  - wait: {time: 3s}
  - restart: {node: n1}
