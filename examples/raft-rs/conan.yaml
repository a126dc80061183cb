version: 1
name: raft-rs
nodes: 5
timing: {election: 100ms, stock: 1s}
build:
  rule: raft-rs
  sources:
    raft: {crate: raft@0.7.0, search: [src]}
  search: []
  command: [sh, -ec, 'cargo build --target-dir "$CONAN_BUILD_CACHE"; cp "$CONAN_BUILD_CACHE/debug/kv" kv']
  binary: kv
node:
  command:
    - "{{binary}}"
    - --id={{id}}
    - --dir={{dir}}
    - --raft={{peer}}
    - --http={{client}}
    - --members={{members}}
    - --election-ms={{election.ms}}
  tuning:
    - --snapshot-every={{knobs.snapshot-every}}
    - --max-append-bytes={{knobs.max-append-bytes}}
    - --pre-vote={{knobs.pre-vote}}
knobs:
  snapshot-every: [30, 5, 1000] # the first puts snapshots inside a round
  max-append-bytes: [1048576, 0] # 0 sends one entry at a time
  pre-vote: [true, false]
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
