package gobuild

import (
	_ "embed"

	"conan.example/conan/internal/artifact"
)

//go:embed rules/etcdraft.go.tmpl
var etcdRaftSource string

var etcdRaft = rule{
	Patch: artifact.Patch{
		Packages: []string{"go.etcd.io/raft/v3", "go.etcd.io/etcd/raft/v3"},
		Source:   etcdRaftSource,
		Fields:   map[string]string{"raft": "conan conanState"},
		Hooks: []artifact.Hook{
			{Function: "raft.send", Code: "if !$0.conan.sending {\n$0.conanSend($1)\nreturn\n}"},
			{Function: "raft.Step", Code: "if $0.conanFromPeer($1) {\nreturn $0.conanReceive($1)\n}"},
			{Function: "RawNode.Tick", Code: "$0.raft.conanRelease()"},
			{Function: "RawNode.acceptReady", Code: "$0.raft.conanAccept($1)"},
			{Function: "RawNode.Advance", Code: "$0.raft.conanAdvance()"},
			{Function: "raft.becomeFollower", Code: "defer $0.conanBecame()"},
			{Function: "raft.becomePreCandidate", Code: "defer $0.conanBecame()"},
			{Function: "raft.becomeCandidate", Code: "defer $0.conanBecame()"},
			{Function: "raft.becomeLeader", Code: "defer $0.conanBecame()"},
		},
	},
	Telltale: "func (r *raft) becomePreCandidate(",
	Messages: []artifact.Message{
		{Name: "MsgApp", Duplicable: true, HasTerm: true},
		{Name: "MsgAppResp", Duplicable: true, HasTerm: true},
		{Name: "MsgHeartbeat", Duplicable: true, HasTerm: true},
		{Name: "MsgHeartbeatResp", Duplicable: true, HasTerm: true},
		{Name: "MsgVote", Duplicable: true, HasTerm: true},
		{Name: "MsgVoteResp", Duplicable: true, HasTerm: true},
		{Name: "MsgPreVote", Duplicable: true, HasTerm: true},
		{Name: "MsgPreVoteResp", Duplicable: true, HasTerm: true},
		{Name: "MsgTimeoutNow", Duplicable: true, HasTerm: true},
		// A snapshot comes with a file, which the application uses once.
		{Name: "MsgSnap", HasTerm: true},
		// A leader appends each proposal that it gets, and takes each read's context to be unique.
		{Name: "MsgProp"},
		{Name: "MsgReadIndex"},
		{Name: "MsgReadIndexResp", HasTerm: true},
		{Name: "MsgTransferLeader", HasTerm: true},
	},
}
