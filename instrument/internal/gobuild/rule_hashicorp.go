package gobuild

import (
	_ "embed"

	"conan.example/conan/internal/artifact"
)

//go:embed rules/hashicorpraft.go.tmpl
var hashicorpRaftSource string

const (
	hashicorpReceive = "conanAnswer := $0.conanReceive(&$1, "
	hashicorpAnswer  = ")\nif conanAnswer == nil {\nreturn\n}\ndefer conanAnswer()"
	hashicorpChange  = "$0.conan.Lock()\ndefer $0.conanReportAndUnlock()"
)

var hashicorpRaft = rule{
	Patch: artifact.Patch{
		Packages: []string{"github.com/hashicorp/raft"},
		Source:   hashicorpRaftSource,
		Fields:   map[string]string{"raftState": "conan conanState"},
		Hooks: []artifact.Hook{
			{Function: "NewRaft", Code: "$6 = conanWrap($6)"},
			{Function: "Raft.run", Code: "$0.conanStart()"},
			{Function: "Raft.processRPC", Code: hashicorpReceive + "$0.conanViaMainLoop" + hashicorpAnswer},
			{Function: "Raft.processHeartbeat", Code: hashicorpReceive + "$0.conanViaFastPath" + hashicorpAnswer},
			{Function: "raftState.setState", Code: hashicorpChange},
			{Function: "raftState.setCurrentTerm", Code: hashicorpChange},
			{Function: "raftState.setLastLog", Code: "$0.conanLogEndsAt($1)"},
			{Function: "Raft.prepareLog", Code: `{{if has ") prepareLog("}}$0.conanCommitted($1){{end}}`},
			{Function: "Raft.processLog", Code: `{{if not (has ") prepareLog(")}}$0.conanCommitted($1){{end}}`},
		},
	},
	Telltale: "func (r *Raft) processHeartbeat(",
	// It has no point, but stored sequences may name its marker.
	Marked: []string{"Raft.verifyLeader"},
	// Each response follows its request. None is duplicable: a call returns once, and a candidate
	// counts votes without asking whose they are.
	Messages: []artifact.Message{
		{Name: "AppendEntriesRequest", Duplicable: true, HasTerm: true},
		{Name: "AppendEntriesResponse", HasTerm: true},
		// An append with nothing but a term. The library has no type for it, but its metrics use this word.
		{Name: "HeartbeatRequest", Duplicable: true, HasTerm: true},
		{Name: "HeartbeatResponse", HasTerm: true},
		{Name: "RequestVoteRequest", Duplicable: true, HasTerm: true},
		{Name: "RequestVoteResponse", HasTerm: true},
		{Name: "RequestPreVoteRequest", Duplicable: true, HasTerm: true},
		{Name: "RequestPreVoteResponse", HasTerm: true},
		// A snapshot comes with a stream, which is read once.
		{Name: "InstallSnapshotRequest", HasTerm: true},
		{Name: "InstallSnapshotResponse", HasTerm: true},
		// With no term, a node cannot tell a late copy from a new order.
		{Name: "TimeoutNowRequest"},
		{Name: "TimeoutNowResponse"},
	},
}
