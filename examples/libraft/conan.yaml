# A key-value node on Debian's C Raft library. It needs the packages libraft-dev, libuv1-dev,
# libcjson-dev, libmicrohttpd-dev, uuid-dev and libnghttp2-dev.
version: 1
name: libraft
build:
  sources:
    ckv: {dir: ../ckv}
  rule: libraft
  command: [make]
  binary: node
timing: {election: 100ms, stock: 1s}
node:
  command: ["{{binary}}", "{{id}}", "{{dir}}", "{{client}}", "{{peer}}", "{{advertise}}", "{{members}}", "{{election.ms}}"]
  tuning: ["20"] # a snapshot every twenty entries
status: {path: /status, role: leader, term: term}
replica: {path: /dump, value: data, position: applied}
workload:
  http:
    get: {path: "/get?key={{key}}", value: value}
    put: {method: POST, path: "/put?key={{key}}&value={{value}}"}
    delete: {method: POST, path: "/delete?key={{key}}"}
    cas: {method: POST, path: "/cas?key={{key}}&expect={{expect}}&value={{value}}", swapped: swapped}
  serves: leader
errors:
  failed: [^HTTP 503] # the command never reached the log
  expected: [^HTTP 504] # it may have
logs:
  fatal: ["fatal: (.*)", "(Assertion .* failed)"]
