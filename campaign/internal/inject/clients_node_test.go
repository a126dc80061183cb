package inject_test

import (
	"bufio"
	"context"
	"fmt"
	"io"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"sync/atomic"
	"testing"
	"time"

	"conan.example/conan/campaign/fault"
	"conan.example/conan/campaign/internal/inject"
	"conan.example/conan/internal/monitor"
)

// patience is shorter than a client's own timeout, so that a call which hangs fails its test.
const patience = 50 * time.Second

// A node is a driver that runs as n2, with a monitor and an injector of its own.
type node struct {
	t        *testing.T
	driver   []string
	env      []string
	mapped   bool
	monitor  *monitor.Monitor
	injector *inject.Injector
	accepted atomic.Int32
	stop     func()
	cmd      *exec.Cmd
	input    io.WriteCloser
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

type countingListener struct {
	net.Listener
	accepted *atomic.Int32
}

func (l countingListener) Accept() (net.Conn, error) {
	connection, err := l.Listener.Accept()
	if err == nil {
		l.accepted.Add(1)
	}
	return connection, err
}

// listen serves a mapped node on a Unix socket, and any other on TCP.
func listen(t *testing.T, driver []string, mapped bool) *node {
	// A test's own folder can have too long a path for a socket.
	dir := must[string](t)(os.MkdirTemp("", "conan"))
	n := &node{t: t, driver: driver, mapped: mapped, monitor: must[*monitor.Monitor](t)(monitor.New(dir, 2, 3))}
	n.injector = inject.New(n.monitor)
	network, address, prefix := "tcp", "127.0.0.1:0", ""
	if mapped {
		network, address, prefix = "unix", filepath.Join(dir, "s"), "unix:"
		n.env = append(n.env, "CONAN_MAP="+n.monitor.Path(2))
	}
	listener := must[net.Listener](t)(net.Listen(network, address))
	n.env = append(n.env, "CONAN_NODE=2", "CONAN_ADDRESS="+prefix+listener.Addr().String())
	n.stop = n.injector.Serve(countingListener{listener, &n.accepted})
	t.Cleanup(func() {
		n.stop()
		_ = n.monitor.Close()
		_ = os.RemoveAll(dir)
	})
	return n
}

func attach(t *testing.T, driver []string, mapped bool) *node {
	n := listen(t, driver, mapped)
	n.launch()
	return n
}

// run starts a driver with no Conan.
func run(t *testing.T, driver []string, env ...string) *node {
	n := &node{t: t, driver: driver}
	n.launch(env...)
	return n
}

func (n *node) launch(env ...string) {
	ctx, cancel := context.WithTimeout(n.t.Context(), patience)
	cmd := exec.CommandContext(ctx, n.driver[0], n.driver[1:]...)
	cmd.Env, cmd.Stderr = append(append([]string{}, n.env...), env...), os.Stderr
	n.cmd = cmd
	n.input = must[io.WriteCloser](n.t)(cmd.StdinPipe())
	n.output = bufio.NewScanner(must[io.ReadCloser](n.t)(cmd.StdoutPipe()))
	n.t.Cleanup(func() {
		cancel()
		_ = cmd.Wait()
	})
	if err := cmd.Start(); err != nil {
		n.t.Fatal(err)
	}
}

func (n *node) start(sequence string) {
	n.injector.Start(inject.Plan{
		Sequence: must[fault.Sequence](n.t)(fault.Parse(sequence)), Nodes: 2,
		Messages: []fault.MessageType{{Name: "A"}, {Name: "B", Duplicable: true, HasTerm: true}},
		Points:   []string{"first", "second", "third"},
	}, nil)
}

func (n *node) expect(line, want string) {
	n.t.Helper()
	if _, err := fmt.Fprintln(n.input, line); err != nil || !n.output.Scan() || n.output.Text() != want {
		n.t.Fatalf("%s: got %q, %v; want %q", line, n.output.Text(), err, want)
	}
}

func (n *node) expectPoints(want ...uint64) {
	n.t.Helper()
	if got := n.monitor.Counts().Points; !slices.Equal(got, want) {
		n.t.Errorf("points %v, want %v", got, want)
	}
}

// expectCleanExit also shows that no thread of the client's keeps its host alive.
func (n *node) expectCleanExit() {
	n.t.Helper()
	_ = n.input.Close()
	if err := n.cmd.Wait(); err != nil {
		n.t.Errorf("the driver ended with %v", err)
	}
}
