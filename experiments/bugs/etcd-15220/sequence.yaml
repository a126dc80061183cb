# No fault is needed: watches that start from a past revision ask for progress while they catch up.
version: 1
nodes: 1
workload: {interval: 10ms, watchers: 2, watches: 4, progress: 20ms}
sequence: []
