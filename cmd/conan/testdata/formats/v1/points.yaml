# State change points. Change, add or delete them, or add "disabled: true": conan discover keeps your edits.
version: 1
points:
  - id: "p0fe1ffef34"
    file: "go.etcd.io/raft/v3/confchange/confchange.go"
    line: 180
    function: "makeVoter"
    source: "if pr == nil {"
    category: property
    weight: 1
    reason: "the learner is removed"
    proposer: "llm:SmolLM2-1.7B-Instruct-Q4_K_M"
  - id: "p632b44cd0f"
    file: "go.etcd.io/raft/v3/confchange/confchange.go"
    line: 185
    function: "makeVoter"
    source: "pr.IsLearner = false"
    category: property
    weight: 1
    reason: "the learner is deleted"
    proposer: "llm:SmolLM2-1.7B-Instruct-Q4_K_M"
    disabled: true
