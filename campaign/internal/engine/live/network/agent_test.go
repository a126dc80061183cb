package network

import (
	"bufio"
	"fmt"
	"io"
	"net"
	"os"
	"strconv"
	"strings"
	"sync"
	"testing"
	"time"

	"conan.example/conan/internal/child"
	"conan.example/conan/internal/needs"
)

const (
	election = 100 * time.Millisecond
	// Only a test that fails waits this long.
	patience = 30 * time.Second
	// What a cut holds back is given this long to leak.
	leakTime = 80 * time.Millisecond
)

// roles are what this binary can be as a child process.
var roles = map[string]func(args []string){"agent": runAgent}

func TestMain(m *testing.M) {
	if len(os.Args) > 1 && roles[os.Args[1]] != nil {
		roles[os.Args[1]](os.Args[2:])
		return
	}
	m.Run()
}

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

// runAgent is a node. It echoes to clients, prints the lines that peers send, and obeys its input.
func runAgent(args []string) {
	peers, clients := must(net.Listen("tcp", args[0])), must(net.Listen("tcp", args[1]))
	var conns sync.Map // by name
	go func() {
		for {
			conn := must(clients.Accept())
			go func() { _, _ = io.Copy(conn, conn) }()
		}
	}()
	go func() {
		for {
			go printLines(must(peers.Accept()), &conns)
		}
	}()
	fmt.Println("ready")
	for orders := bufio.NewScanner(os.Stdin); orders.Scan(); {
		words := strings.Fields(orders.Text())
		stored, _ := conns.Load(words[1])
		conn, _ := stored.(net.Conn)
		switch words[0] {
		case "dial": // NAME ADDRESS
			go func() {
				conn := must(net.Dial("tcp", words[2]))
				conns.Store(words[1], conn)
				must(fmt.Fprintln(conn, "open", words[1]))
				printLines(conn, &conns)
			}()
		case "send": // NAME TEXT
			must(fmt.Fprintln(conn, words[2]))
		case "close": // NAME
			_ = conn.Close()
			fmt.Println("closed", words[1])
		case "count": // NAME N
			go func() {
				for i := range must(strconv.Atoi(words[2])) {
					must(fmt.Fprintf(conn, "number %0500d\n", i))
				}
				must(fmt.Fprintln(conn, "total"))
			}()
		}
	}
}

func printLines(conn net.Conn, conns *sync.Map) {
	inOrder := 0
	for lines := bufio.NewScanner(conn); lines.Scan(); {
		switch verb, rest, _ := strings.Cut(lines.Text(), " "); verb {
		case "number":
			if rest == fmt.Sprintf("%0500d", inOrder) {
				inOrder++
			} else {
				fmt.Println("disorder")
			}
		case "total":
			fmt.Println("total", inOrder)
		case "open":
			conns.Store(rest, conn)
			fallthrough
		default:
			fmt.Println(lines.Text())
		}
	}
}

// A rig is a network, with the lines that its processes have printed.
type rig struct {
	Network
	t      testing.TB
	inputs map[int]io.Writer
	lines  chan string
	seen   map[string]bool
}

func eachBackend(t *testing.T, test func(*testing.T, Backend)) {
	for _, backend := range []Backend{Proxy, Packet} {
		t.Run(string(backend), func(t *testing.T) { test(t, backend) })
	}
}

func newRig(t testing.TB, backend Backend) *rig {
	if _, err := Choose(string(backend)); err != nil {
		needs.Skip(t, err.Error())
	}
	network, err := New(backend, 3, election)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() {
		if err := network.Err(); err != nil {
			t.Error(err)
		}
		_ = network.Close()
	})
	return &rig{Network: network, t: t, inputs: map[int]io.Writer{}, lines: make(chan string, 1<<14), seen: map[string]bool{}}
}

func (r *rig) start(node int, args ...string) *child.Process {
	cmd := r.Command(r.t.Context(), node, append([]string{must(os.Executable())}, args...)...)
	output, printed, err := os.Pipe()
	if err != nil {
		r.t.Fatal(err)
	}
	defer printed.Close()
	cmd.Stdout, cmd.Stderr, r.inputs[node] = printed, os.Stderr, must(cmd.StdinPipe())
	process := must(child.Start(cmd))
	r.t.Cleanup(func() { process.Wait() }) // the test's context has ended by then, and killed it
	if node > 0 {
		r.Started(node, process.PID())
	}
	go func() {
		defer output.Close()
		for lines := bufio.NewScanner(output); lines.Scan(); {
			r.lines <- lines.Text()
		}
	}()
	return process
}

// startAgents returns three nodes, each with a connection to each other. That of 1 to 2 is named "12".
func startAgents(t testing.TB, backend Backend) *rig {
	r := newRig(t, backend)
	for node := 1; node <= 3; node++ {
		r.startAgent(node)
	}
	for _, pair := range pairs {
		r.dial(pair[0], pair, pair[1])
		r.await("open " + pair)
	}
	return r
}

var pairs = []string{"12", "13", "21", "23", "31", "32"}

func (r *rig) startAgent(node int) *child.Process {
	delete(r.seen, "ready")
	process := r.start(node, "agent", r.Addresses(node).Peer.String(), r.Addresses(node).Client.String())
	r.await("ready")
	return process
}

func (r *rig) tell(node byte, words ...any) { must(fmt.Fprintln(r.inputs[int(node-'0')], words...)) }

func (r *rig) dial(from byte, name string, to byte) {
	r.tell(from, "dial", name, r.Addresses(int(to-'0')).Advertise)
}

func (r *rig) next() string {
	r.t.Helper()
	select {
	case line := <-r.lines:
		r.seen[line] = true
		return line
	case <-time.After(patience):
		r.t.Fatalf("nothing more came after %v", r.seen)
		return ""
	}
}

func (r *rig) await(lines ...string) {
	r.t.Helper()
	for _, line := range lines {
		for !r.seen[line] {
			r.next()
		}
	}
}

func (r *rig) refute(lines ...string) {
	r.t.Helper()
	for time.Sleep(leakTime); len(r.lines) > 0; {
		r.next()
	}
	for _, line := range lines {
		if r.seen[line] {
			r.t.Errorf("%q got through", line)
		}
	}
}

// probe sends a line each way on every connection, and checks that just those on the cut links
// ("12" is from 1 to 2) are held. It returns them.
func (r *rig) probe(cut string) (held []string) {
	r.t.Helper()
	var passed []string
	for _, conn := range pairs {
		for _, way := range []string{conn, string([]byte{conn[1], conn[0]})} {
			line := way + "-on-" + conn
			if r.tell(way[0], "send", conn, line); strings.Contains(cut, way) {
				held = append(held, line)
			} else {
				passed = append(passed, line)
			}
		}
	}
	r.await(passed...)
	r.refute(held...)
	return held
}
