# A key-value node on DCF v5.1.0. docs/systems/opengauss.md says what DCF and DCF_BUILD must hold.
version: 1
name: dcf
build:
  dir: ${DCF}
  search: [src/election, src/replication, src/storage, src/metadata]
  sources:
    node: {dir: ., search: []}
    ckv: {dir: ../ckv, search: []}
  rule: dcf
  env: {DCF_BUILD: "${DCF_BUILD}"}
  command: [sh, -c, 'eval "$DCF_BUILD" && make -f "$CONAN_SOURCE_NODE/Makefile"']
  binary: output/node
  # Every timer that a round would wait for runs twenty times as fast. No logic changes.
  timing_patch:
    - {file: src/metadata/md_defs.h, from: ELC_TIMEOUT 3000, to: ELC_TIMEOUT 150}
    - {file: src/metadata/md_defs.h, from: HB_INTERVAL 1000, to: HB_INTERVAL 50}
    - {file: src/metadata/md_defs.h, from: REP_INTERVAL 5000, to: REP_INTERVAL 250}
    - {file: src/election/election.c, from: HB_SLEEP_TIME 100, to: HB_SLEEP_TIME 5}
    - {file: src/replication/rep_leader.c, from: APPEND_INTERVAL 1000, to: APPEND_INTERVAL 50}
    - {file: src/replication/rep_follower.c, from: (1*MICROSECS_PER_SECOND), to: "50000"}
    - {file: src/common/cm_defines/cm_defs.h, from: SLEEP_500_FIXED 500, to: SLEEP_500_FIXED 25}
    - {file: src/common/cm_defines/cm_defs.h, from: SLEEP_1000_FIXED 1000, to: SLEEP_1000_FIXED 50}
    - {file: src/common/cm_defines/cm_defs.h, from: (uint32)60000 /*, to: (uint32)3000 /*} # connecting
    - {file: src/common/cm_defines/cm_defs.h, from: (uint32)5000 /*, to: (uint32)250 /*} # reading and writing
    # This one is slower: the thread that keeps DCF's clock wakes 500 times a second, not 10,000.
    - {file: src/common/cm_time/cm_timer.c, from: tv_nsec = 100000, to: tv_nsec = 2000000}
timing: {election: 150ms, heartbeat: 50ms, stock: 3s}
node:
  command: ["{{binary}}", "{{id}}", "{{dir}}", "{{client}}", "{{peer}}", "{{advertise}}", "{{members}}"]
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
  fatal: ["fatal: (.*)"]
