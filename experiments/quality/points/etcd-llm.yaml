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
  - id: "p1c944fd922"
    file: "go.etcd.io/raft/v3/confchange/confchange.go"
    line: 186
    function: "makeVoter"
    source: "nilAwareDelete(&cfg.Learners, id)"
    category: property
    weight: 1
    reason: "the learner is marked as nil"
    proposer: "llm:SmolLM2-1.7B-Instruct-Q4_K_M"
  - id: "pd589401a0f"
    file: "go.etcd.io/raft/v3/confchange/confchange.go"
    line: 187
    function: "makeVoter"
    source: "nilAwareDelete(&cfg.LearnersNext, id)"
    category: property
    weight: 1
    reason: "the learner is deleted"
    proposer: "llm:SmolLM2-1.7B-Instruct-Q4_K_M"
  - id: "p093d49aa02"
    file: "go.etcd.io/raft/v3/confchange/confchange.go"
    line: 188
    function: "makeVoter"
    source: "incoming(cfg.Voters)[id] = struct{}{}"
    category: property
    weight: 1
    reason: "the learner is marked as nil"
    proposer: "llm:SmolLM2-1.7B-Instruct-Q4_K_M"
  - id: "p4bbe3449f7"
    file: "go.etcd.io/raft/v3/raft.go"
    line: 784
    function: "reset"
    source: "r.Vote = None"
    category: property
    weight: 1
    reason: "the raft state is reset"
    proposer: "llm:SmolLM2-1.7B-Instruct-Q4_K_M"
  - id: "p6be45ca78f"
    file: "go.etcd.io/raft/v3/raft.go"
    line: 786
    function: "reset"
    source: "r.lead = None"
    category: property
    weight: 1
    reason: "the raft state is reset"
    proposer: "llm:SmolLM2-1.7B-Instruct-Q4_K_M"
  - id: "p9e515f0b5f"
    file: "go.etcd.io/raft/v3/raft.go"
    line: 788
    function: "reset"
    source: "r.electionElapsed = 0"
    category: property
    weight: 1
    reason: "the raft state is reset"
    proposer: "llm:SmolLM2-1.7B-Instruct-Q4_K_M"
  - id: "p312d937cac"
    file: "go.etcd.io/raft/v3/raft.go"
    line: 789
    function: "reset"
    source: "r.heartbeatElapsed = 0"
    category: property
    weight: 1
    reason: "the raft state is reset"
    proposer: "llm:SmolLM2-1.7B-Instruct-Q4_K_M"
  - id: "p9c39535c1e"
    file: "go.etcd.io/raft/v3/raft.go"
    line: 790
    function: "reset"
    source: "r.resetRandomizedElectionTimeout()"
    category: property
    weight: 1
    reason: "the raft state is reset"
    proposer: "llm:SmolLM2-1.7B-Instruct-Q4_K_M"
  - id: "pf3b053edca"
    file: "go.etcd.io/raft/v3/raft.go"
    line: 792
    function: "reset"
    source: "r.abortLeaderTransfer()"
    category: property
    weight: 1
    reason: "the raft state is reset"
    proposer: "llm:SmolLM2-1.7B-Instruct-Q4_K_M"
  - id: "p8bba4f0494"
    file: "go.etcd.io/raft/v3/raft.go"
    line: 794
    function: "reset"
    source: "r.trk.ResetVotes()"
    category: property
    weight: 1
    reason: "the raft state is reset"
    proposer: "llm:SmolLM2-1.7B-Instruct-Q4_K_M"
  - id: "p0b7f3586c8"
    file: "go.etcd.io/raft/v3/raft.go"
    line: 795
    function: "reset"
    source: "r.trk.Visit(func(id uint64, pr *tracker.Progress) {"
    category: property
    weight: 1
    reason: "the raft state is reset"
    proposer: "llm:SmolLM2-1.7B-Instruct-Q4_K_M"
  - id: "p4ebe855fe4"
    file: "go.etcd.io/raft/v3/raft.go"
    line: 796
    function: "reset"
    source: "*pr = tracker.Progress{"
    category: property
    weight: 1
    reason: "the raft state is reset"
    proposer: "llm:SmolLM2-1.7B-Instruct-Q4_K_M"
  - id: "pced3be263a"
    file: "go.etcd.io/raft/v3/raft.go"
    line: 905
    function: "becomeCandidate"
    source: "panic(\"invalid transition [leader -> candidate]\")"
    category: error
    weight: 6
    reason: "the state transition is invalid"
    proposer: "llm:SmolLM2-1.7B-Instruct-Q4_K_M"
  - id: "pd6eef487eb"
    file: "go.etcd.io/raft/v3/raft.go"
    line: 907
    function: "becomeCandidate"
    source: "r.step = stepCandidate"
    category: property
    weight: 1
    reason: "the state is logged"
    proposer: "llm:SmolLM2-1.7B-Instruct-Q4_K_M"
  - id: "pd7f93b0c23"
    file: "go.etcd.io/raft/v3/raft.go"
    line: 908
    function: "becomeCandidate"
    source: "r.reset(r.Term + 1)"
    category: property
    weight: 1
    reason: "the state is logged"
    proposer: "llm:SmolLM2-1.7B-Instruct-Q4_K_M"
  - id: "p08a46287db"
    file: "go.etcd.io/raft/v3/raft.go"
    line: 909
    function: "becomeCandidate"
    source: "r.tick = r.tickElection"
    category: property
    weight: 1
    reason: "the state is logged"
    proposer: "llm:SmolLM2-1.7B-Instruct-Q4_K_M"
  - id: "pa7e8400dee"
    file: "go.etcd.io/raft/v3/raft.go"
    line: 910
    function: "becomeCandidate"
    source: "r.Vote = r.id"
    category: property
    weight: 1
    reason: "the state is logged"
    proposer: "llm:SmolLM2-1.7B-Instruct-Q4_K_M"
  - id: "pe4579e6136"
    file: "go.etcd.io/raft/v3/raft.go"
    line: 911
    function: "becomeCandidate"
    source: "r.state = StateCandidate"
    category: property
    weight: 1
    reason: "the state is logged"
    proposer: "llm:SmolLM2-1.7B-Instruct-Q4_K_M"
  - id: "pc8568eeddf"
    file: "go.etcd.io/raft/v3/raft.go"
    line: 912
    function: "becomeCandidate"
    source: "r.logger.Infof(\"%x became candidate at term %d\", r.id, r.Term)"
    category: property
    weight: 1
    reason: "the state is logged"
    proposer: "llm:SmolLM2-1.7B-Instruct-Q4_K_M"
  - id: "p4cea143ac4"
    file: "go.etcd.io/raft/v3/raft.go"
    line: 914
    function: "becomeCandidate"
    source: "traceBecomeCandidate(r)"
    category: property
    weight: 1
    reason: "the state is logged"
    proposer: "llm:SmolLM2-1.7B-Instruct-Q4_K_M"
  - id: "p728e1cbf61"
    file: "go.etcd.io/raft/v3/raft.go"
    line: 920
    function: "becomePreCandidate"
    source: "panic(\"invalid transition [leader -> pre-candidate]\")"
    category: error
    weight: 10
    reason: "the state changes"
    proposer: "llm:SmolLM2-1.7B-Instruct-Q4_K_M"
  - id: "p6249fb6537"
    file: "go.etcd.io/raft/v3/raft.go"
    line: 925
    function: "becomePreCandidate"
    source: "r.step = stepCandidate"
    category: property
    weight: 10
    reason: "the state is logged"
    proposer: "llm:SmolLM2-1.7B-Instruct-Q4_K_M"
  - id: "p877c04ab2a"
    file: "go.etcd.io/raft/v3/raft.go"
    line: 926
    function: "becomePreCandidate"
    source: "r.trk.ResetVotes()"
    category: property
    weight: 10
    reason: "the state is logged"
    proposer: "llm:SmolLM2-1.7B-Instruct-Q4_K_M"
  - id: "pfdb06271d1"
    file: "go.etcd.io/raft/v3/raft.go"
    line: 927
    function: "becomePreCandidate"
    source: "r.tick = r.tickElection"
    category: property
    weight: 10
    reason: "the state is logged"
    proposer: "llm:SmolLM2-1.7B-Instruct-Q4_K_M"
  - id: "p4753fb233e"
    file: "go.etcd.io/raft/v3/raft.go"
    line: 928
    function: "becomePreCandidate"
    source: "r.lead = None"
    category: property
    weight: 10
    reason: "the state is logged"
    proposer: "llm:SmolLM2-1.7B-Instruct-Q4_K_M"
  - id: "pee7174e5cc"
    file: "go.etcd.io/raft/v3/raft.go"
    line: 929
    function: "becomePreCandidate"
    source: "r.state = StatePreCandidate"
    category: property
    weight: 10
    reason: "the state is logged"
    proposer: "llm:SmolLM2-1.7B-Instruct-Q4_K_M"
  - id: "p998410f0f3"
    file: "go.etcd.io/raft/v3/raft.go"
    line: 930
    function: "becomePreCandidate"
    source: "r.logger.Infof(\"%x became pre-candidate at term %d\", r.id, r.Term)"
    category: property
    weight: 10
    reason: "the state is logged"
    proposer: "llm:SmolLM2-1.7B-Instruct-Q4_K_M"
  - id: "p2ddea55604"
    file: "go.etcd.io/raft/v3/raft.go"
    line: 935
    function: "becomeLeader"
    source: "if r.state == StateFollower {"
    category: property
    weight: 1
    reason: "the panic is raised"
    proposer: "llm:SmolLM2-1.7B-Instruct-Q4_K_M"
  - id: "pd466a27bfb"
    file: "go.etcd.io/raft/v3/raft.go"
    line: 936
    function: "becomeLeader"
    source: "panic(\"invalid transition [follower -> leader]\")"
    category: property
    weight: 1
    reason: "the raft state is changed"
    proposer: "llm:SmolLM2-1.7B-Instruct-Q4_K_M"
  - id: "p475548f91f"
    file: "go.etcd.io/raft/v3/raft.go"
    line: 938
    function: "becomeLeader"
    source: "r.step = stepLeader"
    category: property
    weight: 1
    reason: "the raft state is changed"
    proposer: "llm:SmolLM2-1.7B-Instruct-Q4_K_M"
  - id: "p82cf9bc6ea"
    file: "go.etcd.io/raft/v3/raft.go"
    line: 939
    function: "becomeLeader"
    source: "r.reset(r.Term)"
    category: property
    weight: 1
    reason: "the raft state is changed"
    proposer: "llm:SmolLM2-1.7B-Instruct-Q4_K_M"
  - id: "pb212c22a1c"
    file: "go.etcd.io/raft/v3/raft.go"
    line: 940
    function: "becomeLeader"
    source: "r.tick = r.tickHeartbeat"
    category: property
    weight: 1
    reason: "the raft state is changed"
    proposer: "llm:SmolLM2-1.7B-Instruct-Q4_K_M"
  - id: "pe7e4291304"
    file: "go.etcd.io/raft/v3/raft.go"
    line: 941
    function: "becomeLeader"
    source: "r.lead = r.id"
    category: property
    weight: 1
    reason: "the raft state is changed"
    proposer: "llm:SmolLM2-1.7B-Instruct-Q4_K_M"
  - id: "p99fcd0fcd9"
    file: "go.etcd.io/raft/v3/raft.go"
    line: 942
    function: "becomeLeader"
    source: "r.state = StateLeader"
    category: property
    weight: 1
    reason: "the raft state is changed"
    proposer: "llm:SmolLM2-1.7B-Instruct-Q4_K_M"
  - id: "p481f782f66"
    file: "go.etcd.io/raft/v3/raft.go"
    line: 947
    function: "becomeLeader"
    source: "pr := r.trk.Progress[r.id]"
    category: property
    weight: 1
    reason: "the raft state is changed"
    proposer: "llm:SmolLM2-1.7B-Instruct-Q4_K_M"
  - id: "pc15311dbde"
    file: "go.etcd.io/raft/v3/raft.go"
    line: 948
    function: "becomeLeader"
    source: "pr.BecomeReplicate()"
    category: property
    weight: 1
    reason: "the raft state is changed"
    proposer: "llm:SmolLM2-1.7B-Instruct-Q4_K_M"
  - id: "pfd3ed1ab83"
    file: "go.etcd.io/raft/v3/raft.go"
    line: 1683
    function: "stepCandidate"
    source: "switch m.GetType() {"
    category: property
    weight: 10
    reason: "the state changes"
    proposer: "llm:SmolLM2-1.7B-Instruct-Q4_K_M"
  - id: "p8c274c76b8"
    file: "go.etcd.io/raft/v3/raft.go"
    line: 1685
    function: "stepCandidate"
    source: "r.logger.Infof(\"%x no leader at term %d; dropping proposal\", r.id, r.Term)"
    category: property
    weight: 10
    reason: "the state changes"
    proposer: "llm:SmolLM2-1.7B-Instruct-Q4_K_M"
  - id: "p222196547c"
    file: "go.etcd.io/raft/v3/raft.go"
    line: 1686
    function: "stepCandidate"
    source: "return ErrProposalDropped"
    category: property
    weight: 10
    reason: "the state changes"
    proposer: "llm:SmolLM2-1.7B-Instruct-Q4_K_M"
  - id: "p95012d7ac5"
    file: "go.etcd.io/raft/v3/raft.go"
    line: 1688
    function: "stepCandidate"
    source: "r.becomeFollower(m.GetTerm(), m.GetFrom()) // always m.Term == r.Term"
    category: property
    weight: 10
    reason: "the state changes"
    proposer: "llm:SmolLM2-1.7B-Instruct-Q4_K_M"
  - id: "pc2dffe5943"
    file: "go.etcd.io/raft/v3/raft.go"
    line: 1689
    function: "stepCandidate"
    source: "r.handleAppendEntries(m)"
    category: property
    weight: 10
    reason: "the state changes"
    proposer: "llm:SmolLM2-1.7B-Instruct-Q4_K_M"
  - id: "p66b0a969c4"
    file: "go.etcd.io/raft/v3/raft.go"
    line: 1691
    function: "stepCandidate"
    source: "r.becomeFollower(m.GetTerm(), m.GetFrom()) // always m.Term == r.Term"
    category: property
    weight: 10
    reason: "the state changes"
    proposer: "llm:SmolLM2-1.7B-Instruct-Q4_K_M"
  - id: "pa714eb1ad2"
    file: "go.etcd.io/raft/v3/raft.go"
    line: 1692
    function: "stepCandidate"
    source: "r.handleHeartbeat(m)"
    category: property
    weight: 10
    reason: "the state changes"
    proposer: "llm:SmolLM2-1.7B-Instruct-Q4_K_M"
  - id: "p56ba925104"
    file: "go.etcd.io/raft/v3/raft.go"
    line: 1694
    function: "stepCandidate"
    source: "r.becomeFollower(m.GetTerm(), m.GetFrom()) // always m.Term == r.Term"
    category: property
    weight: 10
    reason: "the state changes"
    proposer: "llm:SmolLM2-1.7B-Instruct-Q4_K_M"
  - id: "pd7867b1f90"
    file: "go.etcd.io/raft/v3/raft.go"
    line: 1695
    function: "stepCandidate"
    source: "r.handleSnapshot(m)"
    category: property
    weight: 10
    reason: "the state changes"
    proposer: "llm:SmolLM2-1.7B-Instruct-Q4_K_M"
  - id: "p908bd4e697"
    file: "go.etcd.io/raft/v3/raft.go"
    line: 1697
    function: "stepCandidate"
    source: "gr, rj, res := r.poll(m.GetFrom(), m.GetType(), !m.GetReject())"
    category: property
    weight: 10
    reason: "the state changes"
    proposer: "llm:SmolLM2-1.7B-Instruct-Q4_K_M"
  - id: "p3a23ca06fd"
    file: "go.etcd.io/raft/v3/raft.go"
    line: 1698
    function: "stepCandidate"
    source: "r.logger.Infof(\"%x has received %d %s votes and %d vote rejections\", r.id, gr, m.GetType(), rj)"
    category: property
    weight: 10
    reason: "the state changes"
    proposer: "llm:SmolLM2-1.7B-Instruct-Q4_K_M"
  - id: "p49f3450177"
    file: "go.etcd.io/raft/v3/raft.go"
    line: 1699
    function: "stepCandidate"
    source: "switch res {"
    category: property
    weight: 10
    reason: "the state changes"
    proposer: "llm:SmolLM2-1.7B-Instruct-Q4_K_M"
  - id: "p128923a826"
    file: "go.etcd.io/raft/v3/raft.go"
    line: 1732
    function: "stepFollower"
    source: "r.lead = m.GetFrom()"
    category: error
    weight: 6
    reason: "handling a heartbeat failed"
    proposer: "llm:SmolLM2-1.7B-Instruct-Q4_K_M"
  - id: "p10b02fe41c"
    file: "go.etcd.io/raft/v3/raft.go"
    line: 1733
    function: "stepFollower"
    source: "r.handleAppendEntries(m)"
    category: property
    weight: 6
    reason: "the leader is not updated"
    proposer: "llm:SmolLM2-1.7B-Instruct-Q4_K_M"
  - id: "p9f37572859"
    file: "go.etcd.io/raft/v3/raft.go"
    line: 1735
    function: "stepFollower"
    source: "r.electionElapsed = 0"
    category: property
    weight: 9
    reason: "the leader is not handled"
    proposer: "llm:SmolLM2-1.7B-Instruct-Q4_K_M"
  - id: "p5524ca6097"
    file: "go.etcd.io/raft/v3/raft.go"
    line: 1736
    function: "stepFollower"
    source: "r.lead = m.GetFrom()"
    category: property
    weight: 6
    reason: "the leader is not forwarded"
    proposer: "llm:SmolLM2-1.7B-Instruct-Q4_K_M"
  - id: "pd1674832ba"
    file: "go.etcd.io/raft/v3/raft.go"
    line: 1737
    function: "stepFollower"
    source: "r.handleHeartbeat(m)"
    category: property
    weight: 9
    reason: "the leader is not handled"
    proposer: "llm:SmolLM2-1.7B-Instruct-Q4_K_M"
  - id: "peca477bde0"
    file: "go.etcd.io/raft/v3/raft.go"
    line: 1739
    function: "stepFollower"
    source: "r.electionElapsed = 0"
    category: property
    weight: 6
    reason: "the leader is not handled"
    proposer: "llm:SmolLM2-1.7B-Instruct-Q4_K_M"
  - id: "pf7fdafd815"
    file: "go.etcd.io/raft/v3/raft.go"
    line: 1740
    function: "stepFollower"
    source: "r.lead = m.GetFrom()"
    category: property
    weight: 6
    reason: "the leader is not handled"
    proposer: "llm:SmolLM2-1.7B-Instruct-Q4_K_M"
  - id: "p237638e260"
    file: "go.etcd.io/raft/v3/raft.go"
    line: 1741
    function: "stepFollower"
    source: "r.handleSnapshot(m)"
    category: property
    weight: 9
    reason: "the leader is not handled"
    proposer: "llm:SmolLM2-1.7B-Instruct-Q4_K_M"
  - id: "pbc5da7db9b"
    file: "go.etcd.io/raft/v3/raft.go"
    line: 1743
    function: "stepFollower"
    source: "if r.lead == None {"
    category: property
    weight: 6
    reason: "the leader is not handled"
    proposer: "llm:SmolLM2-1.7B-Instruct-Q4_K_M"
  - id: "p014ee4810e"
    file: "go.etcd.io/raft/v3/raft.go"
    line: 1744
    function: "stepFollower"
    source: "r.logger.Infof(\"%x no leader at term %d; dropping leader transfer msg\", r.id, r.Term)"
    category: property
    weight: 6
    reason: "the leader is not handled"
    proposer: "llm:SmolLM2-1.7B-Instruct-Q4_K_M"
  - id: "pc062e967e0"
    file: "go.etcd.io/raft/v3/raft.go"
    line: 1745
    function: "stepFollower"
    source: "return nil"
    category: property
    weight: 9
    reason: "the leader is not handled"
    proposer: "llm:SmolLM2-1.7B-Instruct-Q4_K_M"
  - id: "pab2ea434bd"
    file: "go.etcd.io/raft/v3/raft.go"
    line: 1747
    function: "stepFollower"
    source: "m.To = new(r.lead)"
    category: property
    weight: 9
    reason: "the leader is not handled"
    proposer: "llm:SmolLM2-1.7B-Instruct-Q4_K_M"
  - id: "p2795294ae2"
    file: "go.etcd.io/raft/v3/raft.go"
    line: 1748
    function: "stepFollower"
    source: "r.send(m)"
    category: property
    weight: 6
    reason: "the leader is not handled"
    proposer: "llm:SmolLM2-1.7B-Instruct-Q4_K_M"
  - id: "p64bc532e3d"
    file: "go.etcd.io/raft/v3/storage.go"
    line: 247
    function: "CreateSnapshot"
    source: "return nil, ErrSnapOutOfDate"
    category: error
    weight: 6
    reason: "the snapshot is out of date"
    proposer: "llm:SmolLM2-1.7B-Instruct-Q4_K_M"
  - id: "pc0fe4847aa"
    file: "go.etcd.io/raft/v3/storage.go"
    line: 255
    function: "CreateSnapshot"
    source: "ms.snapshot = pb.EnsureSnapshot(ms.snapshot)"
    category: property
    weight: 10
    reason: "the snapshot is not a clone of the current state"
    proposer: "llm:SmolLM2-1.7B-Instruct-Q4_K_M"
  - id: "pe75ff65fdb"
    file: "go.etcd.io/raft/v3/storage.go"
    line: 256
    function: "CreateSnapshot"
    source: "ms.snapshot.Metadata.Index = new(i)"
    category: property
    weight: 10
    reason: "the snapshot is not a clone of the current state"
    proposer: "llm:SmolLM2-1.7B-Instruct-Q4_K_M"
  - id: "p3d7902ecb8"
    file: "go.etcd.io/raft/v3/storage.go"
    line: 257
    function: "CreateSnapshot"
    source: "ms.snapshot.Metadata.Term = new(ms.ents[i-offset].GetTerm())"
    category: error
    weight: 6
    reason: "the snapshot is out of bound"
    proposer: "llm:SmolLM2-1.7B-Instruct-Q4_K_M"
  - id: "pa11352abc4"
    file: "go.etcd.io/raft/v3/storage.go"
    line: 259
    function: "CreateSnapshot"
    source: "ms.snapshot.Metadata.ConfState = proto.Clone(cs).(*pb.ConfState)"
    category: error
    weight: 6
    reason: "the snapshot is out of bound"
    proposer: "llm:SmolLM2-1.7B-Instruct-Q4_K_M"
  - id: "pc66026ee14"
    file: "go.etcd.io/raft/v3/storage.go"
    line: 261
    function: "CreateSnapshot"
    source: "ms.snapshot.Data = data"
    category: error
    weight: 6
    reason: "the snapshot is out of bound"
    proposer: "llm:SmolLM2-1.7B-Instruct-Q4_K_M"
  - id: "p704d4bbb29"
    file: "go.etcd.io/raft/v3/storage.go"
    line: 262
    function: "CreateSnapshot"
    source: "return proto.Clone(ms.snapshot).(*pb.Snapshot), nil"
    category: error
    weight: 6
    reason: "the snapshot is out of bound"
    proposer: "llm:SmolLM2-1.7B-Instruct-Q4_K_M"
# What was proposed, to tell your edits by. Remove an id here to get its deleted point back.
proposed:
  "p014ee4810e": "1744/63f25a"
  "p08a46287db": "909/7b4b8b"
  "p093d49aa02": "188/cac8d1"
  "p0b7f3586c8": "795/3c8ab8"
  "p0fe1ffef34": "180/78e3bd"
  "p10b02fe41c": "1733/fe977b"
  "p128923a826": "1732/7ef2a0"
  "p1c944fd922": "186/d45168"
  "p222196547c": "1686/8a46b6"
  "p237638e260": "1741/7ad6d7"
  "p2795294ae2": "1748/a2c20d"
  "p2ddea55604": "935/1aa025"
  "p312d937cac": "789/588a45"
  "p3a23ca06fd": "1698/d7f8eb"
  "p3d7902ecb8": "257/abca40"
  "p4753fb233e": "928/f946a8"
  "p475548f91f": "938/d9ce5a"
  "p481f782f66": "947/27a379"
  "p49f3450177": "1699/e9c1dc"
  "p4bbe3449f7": "784/b5dae9"
  "p4cea143ac4": "914/00be53"
  "p4ebe855fe4": "796/f3b048"
  "p5524ca6097": "1736/946c76"
  "p56ba925104": "1694/188984"
  "p6249fb6537": "925/63439c"
  "p632b44cd0f": "185/bab18f"
  "p64bc532e3d": "247/822d39"
  "p66b0a969c4": "1691/188984"
  "p6be45ca78f": "786/c99666"
  "p704d4bbb29": "262/c34c2f"
  "p728e1cbf61": "920/ab38e4"
  "p82cf9bc6ea": "939/cceafc"
  "p877c04ab2a": "926/3626f9"
  "p8bba4f0494": "794/da6f88"
  "p8c274c76b8": "1685/c47046"
  "p908bd4e697": "1697/12c1d1"
  "p95012d7ac5": "1688/188984"
  "p998410f0f3": "930/c12c05"
  "p99fcd0fcd9": "942/827b43"
  "p9c39535c1e": "790/5b56f9"
  "p9e515f0b5f": "788/af3f79"
  "p9f37572859": "1735/56bd40"
  "pa11352abc4": "259/1dff10"
  "pa714eb1ad2": "1692/28c218"
  "pa7e8400dee": "910/baeb37"
  "pab2ea434bd": "1747/5c2483"
  "pb212c22a1c": "940/d5d360"
  "pbc5da7db9b": "1743/95f047"
  "pc062e967e0": "1745/3208ce"
  "pc0fe4847aa": "255/b37ac7"
  "pc15311dbde": "948/0e43f1"
  "pc2dffe5943": "1689/d635ff"
  "pc66026ee14": "261/bdef62"
  "pc8568eeddf": "912/335e6f"
  "pced3be263a": "905/7143ed"
  "pd1674832ba": "1737/a77d4b"
  "pd466a27bfb": "936/9ab37c"
  "pd589401a0f": "187/0583a5"
  "pd6eef487eb": "907/e78254"
  "pd7867b1f90": "1695/cfab4f"
  "pd7f93b0c23": "908/1f54fb"
  "pe4579e6136": "911/a7b65d"
  "pe75ff65fdb": "256/318c97"
  "pe7e4291304": "941/af3df6"
  "peca477bde0": "1739/5917b1"
  "pee7174e5cc": "929/2e74f4"
  "pf3b053edca": "792/1dd334"
  "pf7fdafd815": "1740/2b043a"
  "pfd3ed1ab83": "1683/08705e"
  "pfdb06271d1": "927/3e7354"
