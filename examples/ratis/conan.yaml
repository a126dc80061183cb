version: 1
name: ratis
nodes: 3
timing: {election: 500ms}
build:
  rule: ratis
  sources:
    server: {maven: "org.apache.ratis:ratis-server:3.2.2"}
  search: []
  command: [sh, build.sh]
  binary: target/kv.jar
node:
  command:
    - java
    # A node lives for seconds, so the JVM is set up to start cheaply.
    - -XX:SharedArchiveFile={{binary}}.jsa
    - -XX:TieredStopAtLevel=1
    - -XX:+UseSerialGC
    - -XX:-UsePerfData
    - -Xmx256m
    - -Dorg.slf4j.simpleLogger.defaultLogLevel=warn
    - -jar
    - "{{binary}}"
    - id={{name}}
    - dir={{dir}}
    - raft={{peer}}
    - http={{client}}
    - members={{members}}
    - election-ms={{election.ms}}
  member: "{{name}}={{advertise}}"
  tuning: [snapshot-every=60] # puts snapshots inside a round
status: {path: /status, role: role, term: term}
replica: {path: /dump, value: data, position: index}
workload:
  http:
    get: {path: "/get?key={{key}}", value: value}
    put: {method: POST, path: "/put?key={{key}}&value={{value}}"}
    delete: {method: POST, path: "/delete?key={{key}}"}
    cas: {method: POST, path: "/cas?key={{key}}&expect={{expect}}&value={{value}}", swapped: swapped}
  serves: leader
errors:
  failed: [^HTTP 503] # the request never reached the log
  expected: [^HTTP 502] # it may have
