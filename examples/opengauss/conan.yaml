# openGauss 5.1 in DCF mode, with hooks and points in its DCF.
# docs/systems/opengauss.md says how to prepare the folder "template" beside this file.
version: 1
name: opengauss
build:
  dir: ${DCF}
  search: [src/election, src/replication, src/storage, src/metadata]
  rule: dcf
  env: {DCF_BUILD: "${DCF_BUILD}"}
  command:
    - sh
    - -c
    - eval "$DCF_BUILD" && cc -O2 -shared -fPIC -o output/lib/libconan.so "$CONAN_CLIENT"/c/*.c -lnghttp2 -pthread
  binary: output/lib/libdcf.so
timing: {election: 1s, stock: 3s}
node:
  command: [sh, "{{root}}/start.sh", "{{binary}}", "{{root}}/template", "{{id}}", "{{members}}"]
  # DCF gets a spare port, because the server also listens one above its client port, which is the peer port.
  member: "{{id}},{{peer.host}},{{spare1.port}},{{peer.port}}"
  separator: " "
  files:
    conan.conf: |
      listen_addresses = '{{client.host}}'
      port = {{client.port}}
      unix_socket_directory = '{{dir}}'
      logging_collector = off
      shared_buffers = 32MB
      cstore_buffers = 16MB
      wal_buffers = 4MB
      max_connections = 60
      max_prepared_transactions = 0
      replication_type = 1
      enable_data_replicate = off
      enable_dcf = on
      dcf_ssl = off
      dcf_node_id = {{id}}
      dcf_data_path = '{{dir}}/dcf_data'
      dcf_log_path = '{{dir}}/dcf_log'
  tuning: [-c, dcf_election_timeout=1]
workload:
  sql:
    postgres: {user: conan, password: Conan-test-1, dialect: opengauss}
  serves: leader
logs:
  fatal: ["PANIC: +(.*)"]
