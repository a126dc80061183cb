version: "2"
linters:
  default: standard
  enable: [bodyclose, depguard, errorlint, misspell, unconvert]
  exclusions:
    presets: [std-error-handling]
  settings:
    depguard:
      rules:
        # Data flows one way: discover, instrument, targets, campaign, results, analyze.
        client:
          files: ["**/clients/go/*.go", "!$test"]
          allow: [$gostd]
        pure:
          files: ["**/campaign/fault/*.go", "**/campaign/fuzz/*.go", "**/campaign/check/*.go", "**/campaign/internal/shrink/*.go", "!$test"]
          deny:
            - {pkg: os/exec, desc: this package never sees a process}
            - {pkg: conan.example/conan/internal/live/cluster, desc: this package never sees a process}
            - {pkg: conan.example/conan/targets, desc: this package knows no database}
        early-stages:
          files: ["**/discover/**", "**/instrument/**", "**/results/*.go", "!$test"]
          deny:
            - {pkg: conan.example/conan/campaign, desc: a stage does not import the stages that use it}
            - {pkg: conan.example/conan/internal/live, desc: a stage does not import the stages that use it}
            - {pkg: conan.example/conan/targets, desc: a stage does not import the stages that use it}
        discover:
          files: ["**/discover/**", "!$test"]
          deny:
            - {pkg: conan.example/conan/instrument, desc: a stage does not import the stages that use it}
        before-analysis:
          files: ["**/discover/**", "**/instrument/**", "**/targets/**", "**/campaign/**", "**/internal/live/**", "**/results/**", "!$test"]
          deny:
            - {pkg: conan.example/conan/analyze, desc: a stage does not import the stages that use it}
        search:
          files: ["**/campaign/**", "**/internal/live/**", "**/targets/**", "!$test"]
          deny:
            - {pkg: conan.example/conan/experiments, desc: the search must not see the bug benchmark}
        analyze:
          files: ["**/analyze/**", "!$test"]
          deny:
            - {pkg: conan.example/conan/targets, desc: analyze reads Parquet and nothing else}
            - {pkg: conan.example/conan/experiments, desc: analyze reads Parquet and nothing else}
            - {pkg: conan.example/conan/internal/live/cluster, desc: analyze reads Parquet and nothing else}
formatters:
  enable: [gofmt]
