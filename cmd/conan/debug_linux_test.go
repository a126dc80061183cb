package main

import (
	"bytes"
	"encoding/json"
	"fmt"
	"io"
	"net"
	"net/rpc/jsonrpc"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"
	"time"

	"conan.example/conan/internal/results"
)

// In this run a deposed leader, which a stall has kept at the start of dispatchLogs, writes an entry in its successor's term.
func deposedLeader(t trial) (file string) {
	t.conan(1, []string{"replay", "../../experiments/bugs/hashicorp-695/sequence.yaml", "--target", "hashicorp-raft", "--times", "4", "--out", t.path("run")})
	return t.path("run/sequence.yaml")
}

type debugged struct {
	Stops             int
	Exact, Reproduced bool
}

func TestANodeWaitsAtABreakpointAndTheFindingStays(test *testing.T) {
	test.Parallel()
	t := trial{T: test, dir: test.TempDir()}
	cmd := exec.CommandContext(t.Context(), "conan", "debug", deposedLeader(t), "--node", "n2", "--at", "0", "--break", "raft.(*Raft).runLeader", "--json")
	typed, err := cmd.StdinPipe()
	if err != nil {
		t.Fatal(err)
	}
	var summary bytes.Buffer
	said := write(test, t.path("said"), "")
	log, err := os.OpenFile(said, os.O_WRONLY, 0)
	if err != nil {
		t.Fatal(err)
	}
	defer log.Close()
	cmd.Stdout, cmd.Stderr = &summary, log
	if err := cmd.Start(); err != nil {
		t.Fatal(err)
	}
	ended := make(chan bool, 1)
	go func() {
		_ = cmd.Wait() // the exit code is checked below
		ended <- true
	}()
	for !strings.Contains(read(test, said), "(dlv)") {
		if time.Sleep(100 * time.Millisecond); len(ended) > 0 {
			t.Fatal(read(test, said))
		}
	}
	// Longer than the nodes' and the clients' timeouts, the whole round, and the simulation's own limit on a process that blocks.
	time.Sleep(5 * time.Second)
	_, _ = io.WriteString(typed, "print r.localID\nclearall\nexit -c\n")
	<-ended
	var got debugged
	if err := json.Unmarshal(summary.Bytes(), &got); err != nil || got != (debugged{1, true, true}) || cmd.ProcessState.ExitCode() != 1 {
		t.Errorf("got %+v and exit code %d\n%s", got, cmd.ProcessState.ExitCode(), read(test, said))
	}
	if !regexp.MustCompile(`(?s)=> ?\d+:\s+func \(r \*Raft\) runLeader.*\(dlv\) "n2"`).MatchString(read(test, said)) {
		t.Errorf("no source, or no variable:\n%s", read(test, said))
	}
}

func TestANodeThatGivesUpStopsAtItsExit(test *testing.T) {
	test.Parallel()
	t := trial{test, test.TempDir(), plantedSource(test)}
	debug := func(bug, sequence, want string) {
		t.plant(bug)
		file := write(test, t.path("sequence.yaml"), "version: 1\nsequence: "+sequence)
		t.conan(1, []string{"replay", file, "--target", t.path("conan.yaml"), "--out", t.path(bug)})
		cmd := exec.CommandContext(t.Context(), "conan", "debug", t.path(bug+"/sequence.yaml"), "--target", t.path("conan.yaml"))
		cmd.Stdin = strings.NewReader("stack\nclearall\nexit -c\n")
		said, _ := cmd.CombinedOutput() // the exit code is checked below
		if !regexp.MustCompile(want).Match(said) || cmd.ProcessState.ExitCode() != 1 {
			t.Errorf("%s: exit code %d, want 1 and %q\n%s", bug, cmd.ProcessState.ExitCode(), want, said)
		}
	}
	debug("late-exit", `[wait: {time: 500ms}, diskerror: {node: n2, duration: 100ms}, wait: {time: 3s}, pause: {node: n3, duration: 5ms}]`,
		`(?s)Running n2 to its exit.*about to end.*in log\.Fatal.*same as without the debugger`)
	// The first process exits too, when it is asked to stop. The second exits without a word.
	debug("restart-exit", `[wait: {time: 500ms}, stop: {node: n2, down: 10ms}]`, `(?s)Running n2 to its exit.*in main\.atStart`)
	// This node logs a fatal line and runs on, so there is no exit to wait for.
	debug("fatal", "[]", `where the clients begin`)
}

func TestAnEditorCanAttachToALaterProcessOfANode(test *testing.T) {
	test.Parallel()
	t := trial{T: test, dir: test.TempDir()}
	file := write(test, t.path("sequence.yaml"), "version: 1\ntarget: hashicorp-raft\nnodes: 3\nsequence: [wait: {time: 300ms}, restart: {node: n3}]")
	t.conan(2, []string{"debug", file, "--break", "nowhere.go:1"}, `--break nowhere.go:1: .*not found`)
	t.conan(2, []string{"debug", file, "--node", "n4"}, `no n4 in a cluster of 3`)
	t.conan(3, []string{"debug", file, "--break", "raft.(*Raft).runLeader if r.localID == \"n9\""}, `never stopped`)

	free, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		t.Fatal(err)
	}
	address := free.Addr().String()
	free.Close()
	function := make(chan string, 1)
	go func() {
		for t.Context().Err() == nil {
			said, _ := os.ReadFile(t.path("stderr"))
			if time.Sleep(50 * time.Millisecond); !bytes.Contains(said, []byte("Delve listens at "+address)) {
				continue
			}
			editor, err := jsonrpc.Dial("tcp", address)
			if err != nil {
				continue
			}
			var reply struct {
				State struct {
					CurrentThread struct{ Function struct{ Name string } }
				}
			}
			_ = editor.Call("RPCServer.State", map[string]any{}, &reply)
			function <- reply.State.CurrentThread.Function.Name
			_ = editor.Call("RPCServer.Detach", map[string]any{}, new(any))
			editor.Close()
			return
		}
	}()
	// Only the second process calls NewRaft after the workload has begun.
	t.conan(0, []string{"debug", file, "--node", "3", "--at", "100ms", "--break", "raft.NewRaft", "--listen", address}, "same as without the debugger")
	if got := <-function; got != "github.com/hashicorp/raft.NewRaft" {
		t.Errorf("stopped in %q", got)
	}
}

func TestAReplayKeepsItsRunOnBothEngines(test *testing.T) {
	test.Parallel()
	for _, engine := range []string{"sim", "live"} {
		t := trial{T: test, dir: test.TempDir()}
		file := write(test, t.path("sequence.yaml"), `{version: 1, target: hashicorp-raft, nodes: 3, sequence: [
  trigger: {when: before, role: follower, op: receive, message: AppendEntriesRequest}, delay: {time: 30ms},
  trigger: {when: before, role: leader, op: send, message: HeartbeatRequest}, drop]}`)
		t.conan(0, []string{"replay", file, "--engine", engine, "--times", "2", "--out", t.path("out")}, "report.html of run 1")
		kept, _ := filepath.Glob(t.path("out/*"))
		for i := range kept {
			kept[i] = filepath.Base(kept[i])
		}
		if got := fmt.Sprint(kept); got != "[data history.edn history.jsonl n1.log n2.log n3.log report.html sequence.yaml trace.parquet]" {
			t.Errorf("%s kept %s", engine, got)
		}
		read(test, t.path("out/data/n2/raft.db"))
		events, err := results.Trace.Read(t.path("out"))
		if err != nil {
			t.Fatal(err)
		}
		for what, holds := range map[string]func(results.Event) bool{
			"an arrival with its sending": func(e results.Event) bool {
				return e.Kind == "received" && e.Entries > 0 && e.Term > 0 && e.Cause > 0 && events[e.Cause-1].Kind == "sent" && events[e.Cause-1].Peer == e.Node
			},
			"a held message that goes on": func(e results.Event) bool {
				return e.Kind == "received" && e.Cause > 0 && events[e.Cause-1].Kind == "held" && e.Time-events[e.Cause-1].Time > 0.029
			},
			"a lost heartbeat": func(e results.Event) bool { return e.Kind == "lost" && e.Name == "HeartbeatRequest" && !e.Heartbeat },
			"a sender's source": func(e results.Event) bool {
				return e.Kind == "sent" && strings.Contains(e.Source, "replication.go") && strings.Contains(e.Source, "trans.AppendEntries(")
			},
			"an election": func(e results.Event) bool { return e.Kind == "role" && e.Name == "leader" && e.Time < 0 },
			"a point":     func(e results.Event) bool { return e.Kind == "point" && strings.Contains(e.Source, "raft.go:") },
			"a log line in time": func(e results.Event) bool {
				return e.Kind == "log" && strings.Contains(e.Text, "election won") && e.Time < 0
			},
			"a call": func(e results.Event) bool { return e.Kind == "reply" && events[e.Cause-1].Kind == "call" },
			"a sync": func(e results.Event) bool { return engine == "live" || e.Text == "disk-sync raft.db" },
		} {
			if !slices.ContainsFunc(events, holds) {
				t.Errorf("the %s trace lacks %s", engine, what)
			}
		}
		if !slices.IsSortedFunc(events, func(a, b results.Event) int { return int((a.Time - b.Time) * 1e9) }) {
			t.Errorf("the %s trace is out of order", engine)
		}
	}
}

func TestAFindingSaysWhatEachFaultDid(test *testing.T) {
	test.Parallel()
	t := trial{T: test, dir: test.TempDir()}
	explanation := read(test, filepath.Join(filepath.Dir(deposedLeader(t)), "explanation.md"))
	for _, pattern := range []string{
		`(?s)## The events that led to it.*n1  step 2, stall.*becomes leader.*n1  in dispatchLogs.*commits index`,
		`Without step 2, stall.*does not show\.\s+The runs part here`, `Without step 3, partition.*does not show`,
	} {
		if !regexp.MustCompile(pattern).MatchString(explanation) {
			t.Errorf("no %s in\n%s", pattern, explanation)
		}
	}
}

// The workload starts at another moment in the run without the fault.
func TestBothRunsHaveOneClockAfterAFaultInTheBoot(test *testing.T) {
	test.Parallel()
	t := trial{test, test.TempDir(), plantedSource(test)}
	t.plant("restart-crash")
	file := write(test, t.path("sequence.yaml"), "version: 1\nsequence: [trigger: {point: disk-write, during: boot, node: n3, nth: 12}, restart: {node: self}]")
	t.conan(1, []string{"replay", file, "--target", t.path("conan.yaml"), "--engine", "sim", "--out", t.path("out")})
	explanation := read(test, t.path("out/explanation.md"))
	parting := regexp.MustCompile(`With it:\s+(\S+) .*\s+Without it:\s+(\S+) `).FindStringSubmatch(explanation)
	if parting == nil {
		t.Fatalf("the runs do not part in\n%s", explanation)
	}
	with, _ := time.ParseDuration(parting[1])
	without, _ := time.ParseDuration(parting[2])
	if with == 0 || (with-without).Abs() > 5*time.Millisecond {
		t.Errorf("the runs part at %v and at %v", with, without)
	}
}

func TestRegress(test *testing.T) {
	test.Parallel()
	t := trial{test, test.TempDir(), plantedSource(test)}
	t.plant("restart-crash")
	t.conan(1, t.campaign("campaign", restart))
	findings, _ := filepath.Glob(t.path("campaign/findings/*"))
	if err := os.CopyFS(t.path("saved/crash"), os.DirFS(findings[0])); err != nil {
		t.Fatal(err)
	}
	args := func(out string, paths ...string) []string {
		return append([]string{"regress", "--target", t.path("conan.yaml"), "--times", "2", "--junit", t.path("junit.xml"), "--out", t.path(out)}, paths...)
	}
	t.conan(1, args("1", t.path("saved")), `^back +\S+crash/sequence.yaml`)
	if report := read(test, t.path("junit.xml")); !strings.Contains(report, `tests="1" failures="1"`) {
		t.Error(report)
	}
	t.plant("")
	t.conan(0, args("2", t.path("campaign"), t.path("saved")), `^(fixed .*\n){2}`)
	write(test, t.path("saved/sequence.yaml"), "version: 1\nsequence: [trigger: {point: gone}, restart: {node: self}]")
	t.conan(3, args("3", t.path("saved")), `untested +\S+saved/sequence.yaml`, "could not test 1 of 2")
	t.conan(2, args("4", test.TempDir()), "has no sequence file")
}
