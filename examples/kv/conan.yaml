version: 1
name: kv
nodes: 5
smaller: [3, 1]
timing: {election: 100ms, stock: 1s}
node:
  command:
    - "{{binary}}"
    - -id={{name}}
    - -dir={{dir}}
    - -raft={{peer}}
    - -http={{client}}
    - -members={{members}}
    - -election={{election}}
  member: "{{name}}={{advertise}}={{client}}"
  join: [-join] # so n1 leads first
  tuning:
    - -snapshot-every={{knobs.snapshot-every}}
    - -trailing-logs={{knobs.trailing-logs}}
    - -max-append={{knobs.max-append}}
    - -max-pending={{knobs.max-pending}}
    - -pipeline={{knobs.pipeline}}
    - -pre-vote={{knobs.pre-vote}}
knobs: # the first value is the default; these put snapshots inside a round
  snapshot-every: [30, 5, 100]
  trailing-logs: [30, 1, 10240]
  max-append: [64, 1, 4]
  max-pending: [8, 1024]
  pipeline: [true, false]
  pre-vote: [true, false]
status: {path: /status, role: role, term: term}
replica: {path: /dump, value: data, position: index}
workload:
  http:
    get: {path: "/get?key={{key}}", value: value}
    put: {method: POST, path: "/put?key={{key}}&value={{value}}"}
    delete: {method: POST, path: "/delete?key={{key}}"}
    cas: {method: POST, path: "/cas?key={{key}}&expect={{expect}}&value={{value}}", swapped: swapped}
  chores: [{method: POST, path: /snapshot}, {method: POST, path: /handover}]
  large_values: true
replace:
  leave: {method: POST, path: "/leave?id={{member.name}}"}
  start: [-join]
  join: {method: POST, path: "/join?id={{member.name}}&raft={{member.advertise}}"}
errors:
  failed: [^HTTP 503] # the request never reached the log
  expected: [^HTTP 502] # it may have
