version: 1
target: hashicorp-raft@v1.7.3
signature: "cluster-status: two leaders in one term"
nodes: 3
timing: {heartbeat: 100ms, election: 1s}
workload: {duration: 3s}
sequence:
  - restart: {node: leader}
  # A candidate has won its election, and is slow to call setState(Leader) in runCandidate.
  - trigger: {point: p7f8ad16ffc}
  - stall: {time: 5s}
