package flags

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"golang.org/x/tools/txtar"
)

// describe writes a launch on a few lines, with "?" after each argument that is in doubt.
func describe(l Launch) string {
	var text strings.Builder
	line := func(key string, values ...string) {
		if joined := strings.TrimSpace(strings.Join(values, " ")); joined != "" {
			fmt.Fprintf(&text, "%s: %s\n", key, joined)
		}
	}
	texts := func(arguments []Argument) (all []string) {
		for _, argument := range arguments {
			all = append(all, argument.Text+strings.Repeat("?", min(1, len(argument.Doubt))))
		}
		return all
	}
	line("command", texts(l.Command)...)
	line("bootstrap", texts(l.Bootstrap)...)
	line("join", texts(l.Join)...)
	line("member", l.Member, l.Separator, l.Self)
	if l.SetsElection {
		line("stock", l.Stock.String())
	}
	var unused []string
	for _, flag := range l.Unused {
		unused = append(unused, flag.Name)
	}
	line("unused", unused...)
	line("missing", fmt.Sprint(len(l.Missing)))
	return text.String()
}

// Each archive holds a program, with main last, and starts with the launch that it should get.
func TestProgramsGetTheirOwnFlags(t *testing.T) {
	paths, _ := filepath.Glob("testdata/*.txtar")
	if len(paths) == 0 {
		t.Fatal("no programs")
	}
	for _, path := range paths {
		archive, err := txtar.ParseFile(path)
		if err != nil {
			t.Fatal(err)
		}
		var packages []Package
		for _, file := range archive.Files {
			name := filepath.Join(t.TempDir(), "source.go")
			if err := os.WriteFile(name, file.Data, 0o644); err != nil {
				t.Fatal(err)
			}
			packages = append(packages, Package{ImportPath: file.Name, Files: []string{name}})
		}
		if got := describe(Plan(Read(packages))); got != string(archive.Comment) {
			t.Errorf("%s: got\n%swant\n%s", path, got, archive.Comment)
		}
	}
}

func TestAFlagMustClearlyMeanSomething(t *testing.T) {
	for _, c := range []struct {
		flag Flag
		want meaning
	}{
		{Flag{Name: "metrics-port", kind: number}, unknown},
		{Flag{Name: "cluster-name"}, unknown},
		{Flag{Name: "cluster-id", kind: number}, unknown},
		{Flag{Name: "log-dir"}, unknown},
		{Flag{Name: "peers", kind: number, Usage: "how many peers"}, unknown},
		{Flag{Name: "join", kind: boolean}, unknown},
		{Flag{Name: "transport", Usage: "tcp or quic"}, unknown},
		{Flag{Name: "election-timeout", kind: number, Usage: "in ticks"}, unknown},
		{Flag{Name: "election-timeout", kind: number, Usage: "in milliseconds"}, electionTimer},
		{Flag{Name: "cluster", Usage: "comma separated peers"}, memberList},
		{Flag{Name: "cluster", Usage: "the address to listen on"}, peerAddress},
		{Flag{Name: "grpc-addr"}, clientAddress},
		{Flag{Name: "rpc-addr"}, peerAddress},
		{Flag{Name: "listen", Usage: "where Raft listens"}, peerAddress},
	} {
		if got := c.flag.meaning(); got != c.want {
			t.Errorf("%+v means %d, want %d", c.flag, got, c.want)
		}
	}
}
