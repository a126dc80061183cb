# No fault is needed: watches start from recent revisions, at which the store is also being compacted.
version: 1
nodes: 1
workload: {duration: 2s, clients: 1, keys: 1, watchers: 8, watches: 8, mix: {put: 3, delete: 3, compact: 1}}
sequence: []
