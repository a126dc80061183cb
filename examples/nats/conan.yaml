# NATS JetStream, with a key-value bucket and a stream. "conan campaign nats" runs this same file.
version: 1
name: nats
build:
  module: github.com/nats-io/nats-server/v2@v2.15.3
  rule: nats
  timing_patch:
    - {file: server/raft.go, from: = minElectionTimeoutDefault, to: = minElectionTimeoutDefault / 10}
    - {file: server/raft.go, from: = maxElectionTimeoutDefault, to: = maxElectionTimeoutDefault / 10}
    - {file: server/raft.go, from: "= hbIntervalDefault\n", to: "= hbIntervalDefault / 10\n"}
    - {file: server/raft.go, from: = lostQuorumIntervalDefault, to: = lostQuorumIntervalDefault / 10}
    - {file: server/raft.go, from: = lostQuorumCheckIntervalDefault, to: = lostQuorumCheckIntervalDefault / 10}
timing: {election: 400ms, heartbeat: 100ms, stock: 4s}
node:
  command: ["{{binary}}", -c, nats.conf]
  member: "nats-route://{{advertise}}"
  files:
    nats.conf: |
      server_name: {{name}}
      listen: "{{client}}"
      http: "{{spare1}}"
      jetstream {store_dir: "{{dir}}", sync_interval: "{{knobs.sync}}"}
      cluster {name: conan, listen: "{{peer}}", advertise: "{{advertise}}", routes: [{{others}}]}
knobs:
  sync: [always, 2m]
# The default, 2m, is documented to lose the last writes in a power cut.
durability_knobs: [sync]
setup: [go, run, ./client, setup, "{{client}}", "{{nodes}}"]
# A node counts as the leader if it leads the cluster's metadata.
status: {path: "http://{{spare1}}/jsz", role: meta_cluster.leader, leader: "{{name}}"}
workload:
  driver:
    command: [go, run, ./client, drive, "{{client}}", "{{spare1}}"]
    operations: [get, put, delete, cas, append, records, chore, replica]
  consistency: stale-reads # any replica may answer a get
  large_values: true
errors:
  lost: ["the stream is gone( from this server)?"]
