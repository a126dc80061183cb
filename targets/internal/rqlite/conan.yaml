version: 1
name: rqlite
build: {main: cmd/rqlited}
nodes: 5
smaller: [3, 1]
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
  tuning:
    - -raft-snap={{knobs.snapshot-every}}
    - -raft-snap-int={{election}}
    - -raft-leader-lease-timeout={{election}}
    - "{{knobs.vacuum}}"
  ready: {path: /readyz}
knobs:
  snapshot-every: [20, 4, 100] # rqlite keeps a quarter more entries than this behind a snapshot
  vacuum: ["", -auto-vacuum-int=300ms]
  read-level: [linearizable, strong]
status: {path: /status, role: store.raft.state, term: store.raft.term}
workload:
  sql:
    rqlite:
      query: /db/query?level={{knobs.read-level}}
      # A follower gives up on the leader before the client gives up on the follower, so what it does next is tested.
      tuning: timeout={{election}}
  chores:
    - {path: /db/backup?noleader}
    # A change of membership that leaves the members as they are.
    - {method: DELETE, path: /remove, body: '{"id": "nobody"}'}
  large_values: true
replace:
  leave: {method: DELETE, path: /remove, body: '{"id": "{{member.name}}"}'}
  start: ["-join={{others}}", "-join-interval={{heartbeat}}", -join-attempts=1000]
errors:
  failed: ["^HTTP 503: leader not found"]
  expected:
    - not leader|leadership (lost|transfer)|leader address
    - store not (ready|open)|stale read|timed out enqueuing|timeout waiting|snapshot restored while committing
    - ^node failed to process
  # Before v8.20.0 a forwarded read that fails gives the socket's own error. It leaves the client in no doubt.
  reads: ['(dial|read|write) tcp |EOF$']
logs:
  expected: ["clustering failure: failed to join"]
