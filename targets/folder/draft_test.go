package folder

import (
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"golang.org/x/tools/txtar"

	"conan.example/conan/internal/hookrule"
	"conan.example/conan/internal/yamlfile"
	"conan.example/conan/targets/internal/config"
)

// library keeps its server in a module of its own. The usage text would break a careless draft.
const library = `
-- go.mod --
module example.test/engine
-- engine.go --
package engine

const (
	Follower = iota
	Candidate
	Leader
)

type node struct{ state, term int }

func (n *node) requestVote()            { n.send(nil) }
func (n *node) send(data []byte)        {}
func (n *node) handleAppend(data []byte) {}
func (n *node) becomeLeader() {
	n.state = Leader
}
-- cmd/server/go.mod --
module server

go 1.22

require example.test/engine v0.0.0

replace example.test/engine => ../..
-- cmd/server/main.go --
package main

import (
	_ "example.test/engine"
	"flag"
)

func main() {
	flag.String("http", "", "two\nlines: {{nonsense}} \x00\xff\u2028")
	flag.String("peers", "", "NAME=ADDRESS;...")
	flag.String("join", "", "")
	flag.Bool("bootstrap", false, "")
	flag.String("motto", "a\nb: c", "d\ne: f")
	dir := flag.Arg(0)
	_ = dir
}
`

func draftOf(t *testing.T, archive string) (*Draft, string) {
	t.Helper()
	files, err := txtar.FS(txtar.Parse([]byte(archive)))
	if err != nil {
		t.Fatal(err)
	}
	dir := t.TempDir()
	if err := os.CopyFS(dir, files); err != nil {
		t.Fatal(err)
	}
	draft, err := Init(t.Context(), dir, "")
	if err != nil {
		t.Fatal(err)
	}
	text, _ := os.ReadFile(draft.File)
	if _, err := config.Read(draft.File); err != nil {
		t.Fatalf("the draft does not load: %v\n%s", err, text)
	}
	return draft, string(text)
}

func TestADraftHasTheProgramsFlagsAndARule(t *testing.T) {
	draft, text := draftOf(t, library)
	if draft.Main != filepath.Join("cmd", "server") {
		t.Errorf("the program is %q", draft.Main)
	}
	for _, want := range []string{`dir: "cmd/server"`, `"--http={{client}}"`, `separator: ";"`, `self: "{{name}}={{peer}}"`, `"--join=`, "#   --motto", "#   the node's name"} {
		if !strings.Contains(text, want) {
			t.Errorf("no %s in\n%s", want, text)
		}
	}

	_, skeleton, _ := strings.Cut(text, "  # rule:\n")
	skeleton, _, _ = strings.Cut(skeleton, "nodes:")
	var rule hookrule.Rule
	if _, err := yamlfile.Decode("rule.yaml", regexp.MustCompile(`(?m)^  #   `).ReplaceAll([]byte(skeleton), nil), &rule); err != nil {
		t.Fatalf("the skeleton is no rule: %v\n%s", err, skeleton)
	}
	if len(rule.Send) != 1 || rule.Send[0].Is.Function != "node.send" || len(rule.Receive) != 1 || rule.Receive[0].Is.Message != "Append" ||
		len(rule.Became) != 1 || rule.Became[0].Is.Leader != "n.state == Leader" {
		t.Errorf("the skeleton is\n%s", skeleton)
	}
}

func TestALibraryAloneIsToldToGetAServer(t *testing.T) {
	alone, _, _ := strings.Cut(library, "-- cmd/server/go.mod --")
	if draft, _ := draftOf(t, alone); !strings.Contains(draft.Advice, "no main package") {
		t.Errorf("the advice is %q", draft.Advice)
	}
}
