version: "2"
linters:
  default: standard
  enable: [bodyclose, depguard, errorlint, misspell, unconvert]
  exclusions:
    presets: [std-error-handling]
  settings:
    depguard:
      # Every import points down. docs/architecture.md draws the graph.
      rules:
        client:
          files: ["**/clients/go/*.go", "!$test"]
          allow: [$gostd]
        ground-floor:
          files: ["${base-path}/internal/**", "!$test"]
          deny:
            - {pkg: conan.example/conan/clients, desc: imports point down}
            - {pkg: conan.example/conan/prompts, desc: imports point down}
            - {pkg: conan.example/conan/discover, desc: imports point down}
            - {pkg: conan.example/conan/instrument, desc: imports point down}
            - {pkg: conan.example/conan/targets, desc: imports point down}
            - {pkg: conan.example/conan/campaign, desc: imports point down}
            - {pkg: conan.example/conan/analyze, desc: imports point down}
            - {pkg: conan.example/conan/experiments, desc: imports point down}
            - {pkg: conan.example/conan/examples, desc: imports point down}
        discover:
          files: ["${base-path}/discover/**", "${base-path}/prompts/**", "${base-path}/clients/**", "!$test"]
          deny:
            - {pkg: conan.example/conan/instrument, desc: imports point down}
            - {pkg: conan.example/conan/targets, desc: imports point down}
            - {pkg: conan.example/conan/campaign, desc: imports point down}
            - {pkg: conan.example/conan/analyze, desc: imports point down}
            - {pkg: conan.example/conan/experiments, desc: imports point down}
            - {pkg: conan.example/conan/examples, desc: imports point down}
        instrument:
          files: ["${base-path}/instrument/**", "!$test"]
          deny:
            - {pkg: conan.example/conan/targets, desc: imports point down}
            - {pkg: conan.example/conan/campaign, desc: imports point down}
            - {pkg: conan.example/conan/analyze, desc: imports point down}
            - {pkg: conan.example/conan/experiments, desc: imports point down}
            - {pkg: conan.example/conan/examples, desc: imports point down}
        targets:
          files: ["${base-path}/targets/**", "!$test"]
          deny:
            - {pkg: conan.example/conan/campaign, desc: imports point down}
            - {pkg: conan.example/conan/analyze, desc: imports point down}
            - {pkg: conan.example/conan/experiments, desc: imports point down}
            - {pkg: conan.example/conan/examples, desc: imports point down}
        campaign:
          files: ["${base-path}/campaign/**", "!$test"]
          deny:
            - {pkg: conan.example/conan/analyze, desc: imports point down}
            - {pkg: conan.example/conan/experiments, desc: imports point down}
            - {pkg: conan.example/conan/examples, desc: imports point down}
        analyze:
          files: ["${base-path}/analyze/**", "!$test"]
          deny:
            - {pkg: conan.example/conan/discover, desc: imports point down}
            - {pkg: conan.example/conan/instrument, desc: imports point down}
            - {pkg: conan.example/conan/targets, desc: imports point down}
            - {pkg: conan.example/conan/campaign, desc: imports point down}
            - {pkg: conan.example/conan/experiments, desc: imports point down}
            - {pkg: conan.example/conan/examples, desc: imports point down}
        # What the simulation compiles into a program of its own.
        round:
          files:
            - "${base-path}/campaign/fault/*.go"
            - "${base-path}/campaign/internal/{engine,round,inject,workload}/*.go"
            - "${base-path}/targets/*.go"
            - "${base-path}/targets/internal/**"
            - "!$test"
          deny:
            - {pkg: conan.example/conan/instrument, desc: a round imports nothing heavy}
            - {pkg: conan.example/conan/discover, desc: a round imports nothing heavy}
            - {pkg: conan.example/conan/internal/results, desc: a round imports nothing heavy}
            - {pkg: conan.example/conan/internal/syntax, desc: a round imports nothing heavy}
            - {pkg: conan.example/conan/internal/check, desc: a round judges nothing}
            - {pkg: conan.example/conan/campaign/internal/engine/, desc: a round knows machines only through engine.Machines}
formatters:
  enable: [gofmt]
