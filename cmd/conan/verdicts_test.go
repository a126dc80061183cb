package main

import (
	"bytes"
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"
	"time"

	"github.com/gofrs/flock"
)

func write(t *testing.T, path, text string) string {
	t.Helper()
	if err := os.WriteFile(path, []byte(text), 0o700); err != nil {
		t.Fatal(err)
	}
	return path
}

func read(t *testing.T, path string) string {
	t.Helper()
	text, err := os.ReadFile(path)
	if err != nil {
		t.Fatal(err)
	}
	return string(text)
}

// plantedSource copies examples/kv, and adds the bugs of testdata/planted.
func plantedSource(t *testing.T) string {
	dir := t.TempDir()
	for _, path := range []string{"../../go.mod", "../../go.sum", "../../examples/kv/main.go", "../../examples/kv/server.go", "../../examples/kv/store.go", "testdata/planted/plants.go", "testdata/planted/machines.go"} {
		text := strings.Replace(read(t, path), "newServer(node, data, s)", "plant(newServer(node, data, s), node, data, s)", 1)
		if strings.HasSuffix(path, "main.go") {
			text = strings.Replace(text, "raftboltdb.NewBoltStore", "openStore", 1) + "\nvar _ raftboltdb.Options\n"
		}
		write(t, filepath.Join(dir, filepath.Base(path)), strings.Replace(text, "module conan.example/conan", "module planted", 1))
	}
	return dir
}

// A trial is a folder with the description of a planted server.
type trial struct {
	*testing.T
	dir, source string
}

func (t trial) path(name string) string { return filepath.Join(t.dir, name) }

// plant writes the conan.yaml, without the top-level keys that are named.
func (t trial) plant(bugs string, without ...string) {
	text := read(t.T, "../../examples/kv/conan.yaml")
	for _, key := range append(without, "nodes", "smaller") {
		text = regexp.MustCompile(`(?m)^`+key+`:.*\n(  .*\n)*`).ReplaceAllString(text, "")
	}
	text = strings.Replace(text, "node:\n", fmt.Sprintf("node:\n  env: {PLANT: %q, PLANT_HOME: %q}\n", bugs, t.dir), 1)
	write(t.T, t.path("conan.yaml"), fmt.Sprintf("%snodes: 3\nlogs: {fatal: [FATAL]}\nbuild: {dir: %q}\n", text, t.source))
}

// conan runs a command, and requires its exit code and some patterns in all that it printed.
func (t trial) conan(code int, args []string, patterns ...string) string {
	t.Helper()
	var stdout bytes.Buffer
	// A file, since the strategy's process writes to it too.
	progress, err := os.Create(t.path("stderr"))
	if err != nil {
		t.Fatal(err)
	}
	defer progress.Close()
	got := run(t.Context(), args, &stdout, progress)
	stderr := read(t.T, progress.Name())
	for _, pattern := range append(patterns, "") {
		if got != code || !regexp.MustCompile(pattern).MatchString(stdout.String()+stderr) {
			t.Fatalf("%s: exit code %d, want %d and %q\n%s\n%s", args[0], got, code, pattern, &stdout, stderr)
		}
	}
	return stdout.String()
}

// campaign returns the arguments of one round of a sequence, written as JSON.
func (t trial) campaign(out, sequence string, flags ...string) []string {
	strategy := write(t.T, t.path("strategy.sh"), `while read -r request; do case $request in *'"next"'*) echo '{"sequence": `+sequence+`}' ;; *) echo '{}' ;; esac; done`)
	// Some seeds draw a load with no writes, or without the calls that a planted bug needs.
	args := []string{"campaign", t.path("conan.yaml"), "--rounds", "1", "--seed", "1", "--jobs", "2", "--out", t.path(out), "--strategy-command", "sh " + strategy}
	if !strings.Contains(strings.Join(flags, " "), "--shrink-time") {
		args = append(args, "--no-shrink")
	}
	return append(args, flags...)
}

// accept makes all the findings of some bugs known, and returns the flags that say so.
func (t trial) accept(bugs string) []string {
	t.plant(bugs)
	t.conan(1, t.campaign("accepted", briefPause))
	t.conan(0, []string{"known", t.path("accepted"), "--out", t.path("known.yaml")})
	return []string{"--known", t.path("known.yaml")}
}

const (
	briefPause  = `[{"pause": {"node": "n3", "duration": "5ms"}}]`
	restart     = `[{"restart": {"node": "n3"}}]`
	onHeartbeat = `{"trigger": {"when": "before", "role": "follower", "op": "receive", "message": "HeartbeatRequest", "node": "n2"}}`
	idleTerm    = `[` + onHeartbeat + `, {"term": {"by": -1}}, {"restart": {"node": "n3"}}]`
	neverFires  = `[{"trigger": {"when": "before", "role": "leader", "op": "send", "message": "TimeoutNowRequest", "nth": 1000}}, {"drop": {}}]`
)

func TestPlantedBugs(t *testing.T) {
	t.Parallel()
	source := plantedSource(t)
	oneRound := func(bugs string, code int, patterns ...string) func(trial) {
		return func(t trial) {
			t.plant(bugs)
			t.conan(code, t.campaign("out", briefPause), patterns...)
		}
	}
	beside := func(accepted, bugs string, patterns ...string) func(trial) {
		return func(t trial) {
			known := t.accept(accepted)
			t.plant(bugs)
			t.conan(1, t.campaign("out", briefPause, known...), patterns...)
		}
	}
	for name, try := range map[string]func(trial){
		"no bug":                            oneRound("", 0, `Checked: .*linearizability.*votes.*replicas.*\nResults`),
		"a panic beside words about a port": oneRound("panic", 1, `panic in main.strike: planted`),
		"an absurd allocation":              oneRound("huge", 1, `out of memory`),
		"a fatal line in a long log":        oneRound("fatal long-log", 1, `the cache is cold`),
		"a second fatal line":               beside("fatal", "fatal other-fatal", `Findings:\n.*the log has a hole`, `Known findings.*\n.*the cache is cold`),
		"a panic after a known fatal line":  beside("fatal", "fatal panic", `Findings:\n.*panic in main.strike`),
		"lag after a known fatal line":      beside("fatal", "fatal lag", `Findings:\n.*never catches up`),
		"divergence after a known crash":    beside("panic", "panic diverge", `Findings:\n.*hold different data`),
		"divergence beside known lag":       beside("lag", "diverge", `Findings:\n.*hold different data`),
		"no call succeeds":                  oneRound("no-calls", 3, `none of \d+ \w+ calls succeeded.*busy`),
		"stale reads in slow calls":         oneRound("slow-stale", 1, `no order of their operations`),
		"a second, idle Raft":               oneRound("idle-raft", 0, `Checked: .*leaders, votes, commits`),
		"a finding that cannot be saved": func(t trial) {
			t.plant("panic full-disk")
			t.conan(1, t.campaign("out", briefPause), `\nFindings:\n.*planted\n.*round 1, count`, `saving the finding`)
		},
		"a changed conan.yaml": func(t trial) {
			t.plant("")
			t.conan(0, t.campaign("out", briefPause))
			t.plant("panic")
			t.conan(2, t.campaign("out", briefPause, "--resume"), `conan.yaml has changed`)
		},
		"every cas is refused": func(t trial) {
			t.plant("no-cas", "errors")
			t.conan(3, t.campaign("out", briefPause), `none of \d+ cas calls succeeded.*404`, `Not checked: client-errors`)
		},
		"no fault fires": func(t trial) {
			t.plant("")
			t.conan(3, t.campaign("out", neverFires), `no fault fired`)
			if report := read(t.T, t.path("out/report.html")); !strings.Contains(report, "This is no pass") {
				t.Error("the report is green")
			}
		},
		"no replica": func(t trial) {
			t.plant("", "replica")
			const off = `"checks_off": \[\s*\{\s*"check": "replicas",\s*"why": "the target has no replica`
			t.conan(0, t.campaign("out", briefPause, "--json"), off)
			t.conan(0, []string{"doctor", t.path("conan.yaml"), "--json"}, off)
			if report := read(t.T, t.path("out/report.html")); !strings.Contains(report, "no replica request") {
				t.Error("the report does not say that replicas went uncompared")
			}
		},
		"a race": func(t trial) {
			t.plant("race")
			t.conan(1, t.campaign("out", briefPause, "--race"), `data race between main.plant and main.plant`, `Checked: .*data-races`)
		},
		"a program that the simulation refuses": func(t trial) {
			t.plant("udp")
			t.conan(0, t.campaign("out", briefPause), `Engine: live \(kv cannot be simulated: node n\d opened a UDP socket`)
			t.conan(3, t.campaign("forced", briefPause, "--engine", "sim"), `opened a UDP socket`)
		},
		"a simulated finding, shrunk and replayed": func(t trial) {
			t.plant("restart-crash")
			var summary struct{ Findings []struct{ File string } }
			text := t.conan(1, t.campaign("out", briefPause[:len(briefPause)-1]+", "+restart[1:], "--shrink-time", "5m", "--json"), `"faults_after": 1,`)
			if err := json.Unmarshal([]byte(text), &summary); err != nil {
				t.Fatal(err)
			}
			replay := []string{"replay", summary.Findings[0].File, "--json", "--out"}
			t.conan(1, append(replay, t.path("again")), `"runs": 1,`, `"exact": true`, `Exact replay`)
			t.plant("")
			t.conan(0, append(replay, t.path("fixed"), "--times", "3"), `"reached": 3,`, `"exact": false`, `Not an exact replay`)
		},
		"a stall that begins only after a pause": func(t trial) {
			t.plant("")
			write(t.T, t.path("sequence.yaml"), "version: 1\nengine: sim\ntiming: {heartbeat: 50ms, election: 250ms}\nworkload: {interval: 3s}\n"+
				"sequence: [{trigger: {point: processLogs, node: follower}}, {stall: {time: 55s}}, {pause: {node: self, duration: 50s}}]")
			t.conan(0, []string{"replay", t.path("sequence.yaml"), "--target", t.path("conan.yaml"), "--out", t.path("out")}, `stall 1`)
		},
		"a replay that stops short": func(t trial) {
			t.plant("")
			head := "version: 1\nsignature: 'cluster-status: no leader'\nsequence: " + briefPause[:len(briefPause)-1]
			replay := []string{"replay", t.path("sequence.yaml"), "--target", t.path("conan.yaml"), "--times", "2", "--out"}
			write(t.T, replay[1], head+", "+neverFires[1:])
			t.conan(3, append(replay, t.path("short")), `no run got to all the faults`)
			write(t.T, replay[1], head+", "+neverFires[1:]+"\nfaults_fired: 1")
			t.conan(0, append(replay, t.path("enough")))
		},
		"a bug beside an idle term, in the last round": func(t trial) {
			t.plant("restart-crash")
			t.conan(1, t.campaign("out", idleTerm), `Byzantine finding in round 1`, `\nFindings:\n.*cannot restart`)
			t.conan(1, t.campaign("out", idleTerm, "--resume"), `^1 round in`, `\nFindings:\n.*cannot restart`)
		},
		"a rare bug beside an idle term, across a resume": func(t trial) {
			t.plant("rare-restart-crash")
			t.conan(1, t.campaign("out", idleTerm, "--strict"), `Byzantine findings`)
			t.conan(1, t.campaign("out", idleTerm, "--resume"), `\nFindings:\n.*cannot restart`)
		},
		"a bug that needs its term": func(t trial) {
			t.plant("big-term")
			t.conan(0, t.campaign("out", `[`+onHeartbeat+`, {"term": {"by": 5000}}]`), `Byzantine findings.*\n.*absurd`)
		},
		"a second crash while shrinking": func(t trial) {
			t.plant("restart-crash second-crash")
			// The folder must stay locked for as long as its files change.
			freeWhileShrinking := make(chan bool, 1)
			go func() {
				for t.Context().Err() == nil {
					if _, err := os.Stat(t.path("reruns")); err == nil {
						lock := flock.New(t.path("out"), flock.SetFlag(os.O_RDONLY))
						free, _ := lock.TryLock()
						freeWhileShrinking <- free
						_ = lock.Close()
						return
					}
					time.Sleep(10 * time.Millisecond)
				}
			}()
			var summary struct {
				Findings []struct{ Title, File string }
			}
			text := t.conan(1, t.campaign("out", restart, "--shrink-time", "12s", "--json"), `"rounds": 1,`, `"title": ".*cannot restart`, `"title": ".*a second bug`)
			if <-freeWhileShrinking {
				t.Error("a second process could have resumed the folder")
			}
			if err := json.Unmarshal([]byte(text), &summary); err != nil || !strings.Contains(read(t.T, summary.Findings[1].File), "a second bug") {
				t.Errorf("%v: %+v", err, summary)
			}
			t.conan(0, []string{"known", t.path("out"), "--out", t.path("known.yaml")}, `a second bug`)
		},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			try(trial{t, t.TempDir(), source})
		})
	}
}
