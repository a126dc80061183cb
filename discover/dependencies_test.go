package discover

import (
	"path/filepath"
	"slices"
	"strings"
	"testing"
)

// forked is a program whose Raft is in a dependency of a dependency, and neither is named for consensus.
const forked = `
-- app/go.mod --
module example.test/app

go 1.26

require (
	example.test/engine v1.0.0
	example.test/store v1.0.0
)

replace example.test/engine => ENGINE
replace example.test/store => ../store
-- app/main.go --
package main

import _ "example.test/store"

func main() {}
-- store/go.mod --
module example.test/store
-- store/store.go --
package store

import _ "example.test/engine"

// It has the roles' names, but holds no election.
const Follower, Candidate = 1, 2

func (s *store) f() { s.term++ }
-- app/ENGINE/go.mod --
module example.test/engine
-- app/ENGINE/engine.go --
package engine

import _ "example.test/engine/tracker"

const stateFollower, stateCandidate = 1, 2

func (n *node) requestVote() { n.term++ }
-- app/ENGINE/tracker/tracker.go --
package tracker

func (p *peer) f() { p.next++ }
`

func TestStaticFindsARaftOfAnyName(t *testing.T) {
	for replacement, prefix := range map[string]string{"../engine": "example.test/engine", "./third_party/engine": "third_party/engine"} {
		dir := filepath.Join(unpack(t, strings.ReplaceAll(forked, "ENGINE", replacement)), "app")
		// "next" is a point only in a file that is known to be part of the protocol.
		want := []string{prefix + "/engine.go:7", prefix + "/tracker/tracker.go:3"}
		for _, main := range []string{"", "."} {
			result := must(Static(t.Context(), Request{Dir: dir, Main: main, Env: []string{"GOPROXY=off"}}))
			if got := positions(result.Points); !slices.Equal(got, want) || result.Advice != "" {
				t.Errorf("%s, main %q: got %v and advice %q, want %v", replacement, main, got, result.Advice, want)
			}
		}
	}
}

func TestStaticSaysWhyItFoundNothing(t *testing.T) {
	const program = "-- main.go --\npackage main\nimport _ \"example.test/engine\"\nfunc main() {}\n"
	for archive, want := range map[string]string{
		program: "go mod init",
		program + "-- go.mod --\nmodule app\nrequire example.test/engine v1.0.0\n": "may be in example.test/engine",
		program + "-- go.mod --\nmodule app\n":                                     "--module PATH",
		"-- a.c --\nvoid f() {}\n-- third_party/b.c --\n":                          "third_party/ was left out",
	} {
		result := must(Static(t.Context(), Request{Dir: unpack(t, archive), Env: []string{"GOPROXY=off"}}))
		if !strings.Contains(result.Advice, want) {
			t.Errorf("got %q, want %q in it", result.Advice, want)
		}
	}
}
