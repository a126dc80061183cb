# No fault is needed: many watches share a stream whose reader lags, while the store is compacted.
version: 1
nodes: 1
workload: {duration: 2s, interval: 10ms, value_size: 4096, watchers: 2, watches: 32, watch_lag: 200ms, mix: {put: 5, compact: 1}}
sequence: []
