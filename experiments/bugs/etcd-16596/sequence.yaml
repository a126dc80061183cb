# The first sync of all is that of the new store's first pages.
version: 1
nodes: 1
sequence:
  - trigger: {point: disk-sync, during: boot}
  - powerloss: {node: self}
