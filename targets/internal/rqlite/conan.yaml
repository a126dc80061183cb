version: 1
name: rqlite
build: {main: cmd/rqlited}
nodes: 5
timing: {election: 100ms, stock: 1s}
node:
  command:
    - "{{binary}}"
    - -node-id={{name}}
    - -http-addr={{client}}
    - -raft-addr={{peer}}
    - -raft-adv-addr={{advertise}}
    - -raft-timeout={{election}}
    - -raft-election-timeout={{election}}
    - "{{extra}}"
    - "{{dir}}/data"
  join: ["-join={{n1.advertise}}", "-join-interval={{heartbeat}}", -join-attempts=1000]
  tuning: [-raft-snap=20, "-raft-snap-int={{election}}", "-raft-leader-lease-timeout={{election}}"]
  ready: {path: /readyz}
status: {path: /status, role: store.raft.state, term: store.raft.term}
workload:
  sql:
    rqlite:
      query: /db/query?level=strong
      # A follower gives up on the leader before the client gives up on the follower, so what it does next is tested.
      tuning: timeout={{election}}
errors:
  failed: ["^HTTP 503: leader not found"]
  expected:
    - not leader|leadership (lost|transfer)|leader address
    - store not (ready|open)|stale read|timed out enqueuing|timeout waiting|snapshot restored while committing
    - ^node failed to process
logs:
  expected: ["clustering failure: failed to join"]
