# Changes of membership and snapshots come among large inserts. Then each node restarts from its snapshot.
version: 1
nodes: 3
knobs: {snapshot-every: 4}
workload: {interval: 40ms, value_size: 1024, mix: {insert: 4, chore: 4, list: 1}, clients: 1, duration: 3s}
sequence:
  - wait: {time: 1500ms}
  - restart: {node: n1}
  - restart: {node: n2}
  - restart: {node: n3}
