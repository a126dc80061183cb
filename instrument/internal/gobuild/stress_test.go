package gobuild

import (
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"conan.example/conan/internal/artifact"
)

// TestEveryStatement puts a point at every position of each Raft library, hooks it, and runs its own
// tests, but for those that wait on real elections, and one that fails for root.
func TestEveryStatement(t *testing.T) {
	for _, c := range []struct {
		module, version string
		packages        []string
		tests           []string
	}{
		{"go.etcd.io/raft/v3", "v3.7.0", []string{"", "/tracker", "/confchange", "/quorum"}, []string{"-skip=^Test(Node|Quick|ConfChangeQuick)"}},
		{"go.etcd.io/raft/v3", "v3.6.0", []string{""}, []string{"-run=^TestInteraction"}},
		{"github.com/hashicorp/raft", "v1.7.2", []string{""}, []string{"-run=^Test(Commitment|Configuration|LogCache|Inmem(Snapshot|Store)|FileSS|Discard|PeersJSON|DeferFuture|Min|Max|GenerateUUID)", "-skip=BadPerm"}},
	} {
		t.Run(c.module+"@"+c.version, func(t *testing.T) {
			main := "package main\n\nimport _ \"" + c.module + "\"\n\nfunc main() {}\n"
			j, err := startJob(t.Context(), artifact.Recipe{Name: "stress", Main: ".", Files: map[string]string{"main.go": main}, Require: []string{c.module + "@" + c.version}}, artifact.Options{})
			if err != nil {
				t.Fatal(err)
			}
			defer j.close()
			j.options.Points = everyPosition(t, j.program, c.module)
			build, changes, err := j.rewrite(t.Context())
			if err != nil || len(build.Points) < 2000 || len(build.Points) != len(j.options.Points) || build.Library == "" {
				t.Fatalf("%v: %d of %d points, library %q", err, len(build.Points), len(j.options.Points), build.Library)
			}
			overlay, err := j.stage(changes)
			if err != nil {
				t.Fatal(err)
			}
			args := append([]string{overlay, "-mod=mod", "-vet=off", "-short", "-v"}, c.tests...)
			for _, pkg := range c.packages {
				args = append(args, c.module+pkg)
			}
			output, err := j.run(t.Context(), "test", args...)
			passed := strings.Count(string(output), "--- PASS")
			if err != nil || passed < 20 {
				t.Fatalf("%v; %d tests passed\n%s", err, passed, regexp.MustCompile(`(?m)^\s*(--- FAIL|panic:|FAIL).*`).FindAll(output, 20))
			}
			t.Logf("%d points; %d of the library's tests passed", len(build.Points), passed)
		})
	}
}

func everyPosition(t *testing.T, p *program, module string) []artifact.Point {
	var points []artifact.Point
	r := &rewrite{sources: map[string]*source{}}
	for _, pkg := range p.packages {
		for _, file := range pkg.sources() {
			if pkg.Module.Path != module {
				break
			}
			parsed, err := r.open(pkg, filepath.Base(file))
			if err != nil {
				t.Fatal(err)
			}
			for _, at := range parsed.positions() {
				points = append(points, artifact.Point{File: p.nameOf(pkg, file), Line: at.Line, Function: at.Function, Source: at.Text})
			}
		}
	}
	return points
}
