package instrument_test

import (
	"hash/crc32"
	"os"
	"os/exec"
	"slices"
	"strings"
	"testing"
	"time"

	"golang.org/x/mod/semver"

	"conan.example/conan/campaign/fault"
	"conan.example/conan/instrument"
	"conan.example/conan/internal/artifact"
	"conan.example/conan/internal/check"
	"conan.example/conan/internal/monitor"
	"conan.example/conan/internal/record"
)

// The faults' effects are tested on real clusters, in targets/internal/hashicorp.
func TestHashicorpRuleSeesEveryMessage(t *testing.T) {
	if testing.Short() {
		t.Skip("builds the library")
	}
	source, err := os.ReadFile("testdata/hashicorp/main.go")
	if err != nil {
		t.Fatal(err)
	}
	// One version for each shape that the rule takes, from the first that can hand over leadership.
	for _, version := range []string{"v1.1.0", "v1.6.0", "v1.7.3"} {
		t.Run(version, func(t *testing.T) {
			library := "github.com/hashicorp/raft@" + version
			recipe := artifact.Recipe{Name: "messages", Main: ".", Files: map[string]string{"main.go": string(source)}, Require: []string{library}}
			build, err := instrument.Compile(t.Context(), recipe, artifact.Options{Points: []artifact.Point{}})
			if err != nil {
				t.Fatal(err)
			}
			if build.Library != library {
				t.Fatalf("hooked %q, want %q", build.Library, library)
			}
			seen, err := monitor.New(t.TempDir(), 1, len(build.Markers))
			if err != nil {
				t.Fatal(err)
			}
			defer seen.Close()
			runHashicorpProgram(t, build)
			// With no trigger armed, the mapped file carries everything and nobody need listen.
			runHashicorpProgram(t, build, "CONAN_ADDRESS=unix:"+t.TempDir()+"/none", "CONAN_NODE=1", "CONAN_MAP="+seen.Path(1))

			for number, message := range build.Messages {
				want := !strings.Contains(message.Name, "PreVote") || semver.Compare(version, "v1.7.0") >= 0
				passed := map[fault.Site]bool{}
				for i, site := range fault.Sites() {
					if seen.Counts().Messages[i][number] > 0 {
						passed[fault.Site{When: site.When, Op: site.Op}] = true
					}
				}
				if (want && len(passed) != 4) || (!want && len(passed) != 0) {
					t.Errorf("%s passed %v; is it a message of this version: %t", message.Name, passed, want)
				}
			}
			checkHashicorpReports(t, seen)
		})
	}
}

func runHashicorpProgram(t *testing.T, build *artifact.Build, env ...string) {
	t.Helper()
	cmd := exec.CommandContext(t.Context(), build.Binary)
	cmd.Env = append([]string{}, env...)
	if output, err := cmd.CombinedOutput(); err != nil || string(output) != "transport closed: true\n" {
		t.Fatalf("with %q: %v\n%s", env, err, output)
	}
}

func checkHashicorpReports(t *testing.T, seen *monitor.Monitor) {
	t.Helper()
	var led []uint64
	events := seen.Events(time.Now())
	for _, change := range events.Roles {
		if change.Role == record.Leader {
			led = append(led, change.Term)
		}
	}
	if len(led) < 2 || len(slices.Compact(slices.Clone(led))) != len(led) {
		t.Errorf("leaders were reported in terms %v, want two or more, each once", led)
	}
	first := uint64(crc32.ChecksumIEEE([]byte("first")))
	if !slices.ContainsFunc(events.Commits, func(c record.Commit) bool { return c.Checksum == first && slices.Contains(led, c.Term) }) {
		t.Errorf("the first write is not among the commits %v", events.Commits)
	}
	for _, violation := range check.Safety(record.Events{Group: record.Group{Commits: events.Commits}}) {
		t.Errorf("false alarm: %s\n%s", violation.Title, violation.Evidence)
	}
}
