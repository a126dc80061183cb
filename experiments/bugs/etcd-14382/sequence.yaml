# Nothing but listings goes through the log until a snapshot is taken.
version: 1
nodes: 1
workload: {interval: 10ms, clients: 1, mix: {list-alarms: 1}}
sequence:
  - wait: {time: 600ms}
  - restart: {node: n1}
