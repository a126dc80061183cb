# The kill comes as the node begins to remove the old snapshot.
version: 1
nodes: 3
knobs: {snapshot-every: 4}
sequence:
  - wait: {time: 500ms}
  - trigger: {point: disk-remove, node: n1, nth: 2}
  - restart: {node: self}
  - trigger: {point: disk-remove, node: n2, nth: 3}
  - restart: {node: self}
  - trigger: {point: disk-remove, node: n3, nth: 4}
  - restart: {node: self}
