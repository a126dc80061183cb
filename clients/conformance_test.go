package clients_test

import (
	"bufio"
	"fmt"
	"io"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"reflect"
	"testing"
	"time"

	"conan.example/conan/campaign/fault"
	"conan.example/conan/campaign/inject"
	"conan.example/conan/campaign/monitor"
)

// TestConformance holds each client to conan.proto and the mapped file, against the real injector.
// A client's driver in testdata makes one call for each line that it reads, and answers with a line.
func TestConformance(t *testing.T) {
	t.Run("go", func(t *testing.T) {
		driver := filepath.Join(t.TempDir(), "driver")
		if output, err := exec.Command("go", "build", "-o", driver, "./testdata/godriver").CombinedOutput(); err != nil {
			t.Fatalf("%v\n%s", err, output)
		}
		conform(t, driver)
	})
}

const passes = "false 0 0 0"

func conform(t *testing.T, driver string) {
	for _, mapped := range []bool{true, false} {
		t.Run(fmt.Sprint("mapped=", mapped), func(t *testing.T) {
			t.Run("reports survive a kill", func(t *testing.T) { reportsSurviveAKill(t, attach(t, driver, mapped)) })
			t.Run("faults reach the caller", func(t *testing.T) { faultsReachTheCaller(t, attach(t, driver, mapped)) })
			t.Run("a dead Conan is harmless", func(t *testing.T) {
				n := attach(t, driver, mapped)
				n.start("[{trigger: {when: before, role: leader, op: send, count: 9}}, drop]")
				n.expect("trigger 0 1 0 0", "true 0 0 0")
				n.stop()
				n.expect("trigger 0 1 0 0", passes)
				n.expect("hit 0", "ok")
			})
		})
	}
	t.Run("inert without Conan", func(t *testing.T) {
		n := &node{t: t}
		n.run(driver)
		n.expect("hit 0", "ok")
		n.expect("trigger 0 1 0 0", passes)
	})
}

func reportsSurviveAKill(t *testing.T, n *node) {
	for _, line := range []string{"hit 2", "hit 2", "hit 99", "hit -1", "storm 0", "became 1 18446744073709551615", "committed 5 3 77"} {
		n.expect(line, "ok")
	}
	n.expect("trigger 1 2 1 63", passes)
	n.expect("trigger 1 2 1 64", passes)
	if err := n.cmd.Process.Kill(); err != nil {
		t.Fatal(err)
	}
	counts := n.monitor.Counts()
	if !reflect.DeepEqual(counts.Points, []uint64{8 * 100, 0, 2}) || counts.Messages[11][63] != 1 {
		t.Errorf("points %v, messages %v", counts.Points, counts.Messages[11])
	}
	if roles := n.monitor.Roles(); len(roles) != 1 || roles[0].Node != 2 || roles[0].Role != fault.Leader || roles[0].Term != 1<<64-1 || time.Since(roles[0].Time).Abs() > time.Hour {
		t.Errorf("roles %v", roles)
	}
	if commits := n.monitor.Commits(); !reflect.DeepEqual(commits, []monitor.Commit{{Node: 2, Index: 5, Term: 3, Checksum: 77}}) {
		t.Errorf("commits %v", commits)
	}
}

func faultsReachTheCaller(t *testing.T, n *node) {
	n.start(`[{trigger: {when: before, role: leader, op: send, message: B, nth: 2, count: 2}}, drop,
		{trigger: {when: before, role: follower, op: receive}}, {term: {by: -3}}, {delay: {time: 5ns}}, {duplicate: {time: 7ns}},
		{trigger: {when: after, role: candidate, op: send}}, {delay: {time: 50ms}}]`)
	n.expect("trigger 0 0 1 1", passes) // a later trigger's site
	n.expect("trigger 0 1 0 0", passes) // another message
	n.expect("trigger 0 1 0 1", passes) // the first match
	n.expect("trigger 0 1 0 1", "true 0 0 0")
	n.expect("trigger 0 1 0 1", "true 0 0 0")
	n.expect("trigger 0 1 0 1", passes)
	n.expect("trigger 0 0 1 0", "false 0 5 0") // A has no term, and may not be repeated
	began := time.Now()
	n.expect("trigger 1 2 0 1", passes)
	if blocked := time.Since(began); blocked < 50*time.Millisecond {
		t.Errorf("a delay after the message had gone blocked for only %s", blocked)
	}
	if fired, reached := n.injector.Heal(); len(fired) != 3 || fired[0].Messages != 2 || reached != 8 {
		t.Errorf("fired %v, reached %d", fired, reached)
	}

	n = attach(t, n.cmd.Path, n.mapped)
	n.start("[{trigger: {when: before, role: follower, op: receive}}, {term: {by: -3}}, {duplicate: {time: 7ns}}]")
	n.expect("trigger 0 0 1 0", passes) // neither fault could touch A, so it is no match
	n.expect("trigger 0 0 1 1", "false -3 0 7")
}

type node struct {
	t        *testing.T
	mapped   bool
	monitor  *monitor.Monitor
	injector *inject.Injector
	stop     func()
	cmd      *exec.Cmd
	input    io.Writer
	output   *bufio.Scanner
}

func must[T any](t *testing.T) func(T, error) T {
	return func(value T, err error) T {
		t.Helper()
		if err != nil {
			t.Fatal(err)
		}
		return value
	}
}

func attach(t *testing.T, driver string, mapped bool) *node {
	// A test's own folder can have too long a path for a socket.
	dir := must[string](t)(os.MkdirTemp("", "conan"))
	n := &node{t: t, mapped: mapped, monitor: must[*monitor.Monitor](t)(monitor.New(dir, 2, 3))}
	n.injector = inject.New(n.monitor)
	network, address, prefix := "tcp", "127.0.0.1:0", ""
	env := []string{"CONAN_NODE=2"}
	if mapped {
		network, address, prefix = "unix", filepath.Join(dir, "s"), "unix:"
		env = append(env, "CONAN_MAP="+n.monitor.Path(2))
	}
	listener := must[net.Listener](t)(net.Listen(network, address))
	n.stop = n.injector.Serve(listener)
	t.Cleanup(func() {
		n.stop()
		_ = n.monitor.Close()
		_ = os.RemoveAll(dir)
	})
	n.run(driver, append(env, "CONAN_ADDRESS="+prefix+listener.Addr().String())...)
	return n
}

func (n *node) run(driver string, env ...string) {
	n.cmd = exec.CommandContext(n.t.Context(), driver)
	n.cmd.Env = append([]string{}, env...)
	n.input = must[io.WriteCloser](n.t)(n.cmd.StdinPipe())
	n.output = bufio.NewScanner(must[io.ReadCloser](n.t)(n.cmd.StdoutPipe()))
	if err := n.cmd.Start(); err != nil {
		n.t.Fatal(err)
	}
	n.t.Cleanup(func() { _ = n.cmd.Wait() })
}

func (n *node) start(sequence string) {
	n.injector.Start(inject.Plan{
		Sequence: must[fault.Sequence](n.t)(fault.Parse(sequence)), Nodes: 2,
		Messages: []fault.MessageType{{Name: "A"}, {Name: "B", Duplicable: true, HasTerm: true}},
	}, nil)
}

func (n *node) expect(line, want string) {
	n.t.Helper()
	if _, err := fmt.Fprintln(n.input, line); err != nil || !n.output.Scan() || n.output.Text() != want {
		n.t.Fatalf("%s: got %q, %v; want %q", line, n.output.Text(), err, want)
	}
}
