version: 1
name: kv
nodes: 5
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
  tuning: [-snapshot-every=30, -max-pending=8] # puts snapshots inside a round
status: {path: /status, role: role, term: term}
replica: {path: /dump, value: data, position: index}
workload:
  http:
    get: {path: "/get?key={{key}}", value: value}
    put: {method: POST, path: "/put?key={{key}}&value={{value}}"}
    delete: {method: POST, path: "/delete?key={{key}}"}
    cas: {method: POST, path: "/cas?key={{key}}&expect={{expect}}&value={{value}}", swapped: swapped}
errors:
  failed: [^HTTP 503] # the request never reached the log
  expected: [^HTTP 502] # it may have
