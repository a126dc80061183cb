package network

import (
	"bufio"
	"errors"
	"fmt"
	"io"
	"net"
	"os"
	"strings"
	"syscall"
	"testing"
	"time"

	"conan.example/conan/campaign/internal/engine"
	"conan.example/conan/internal/exit"
)

func TestPartition(t *testing.T) {
	for _, c := range []struct {
		name string
		engine.Disturbance
		cut string
	}{
		{"both ways", engine.Disturbance{Node: 1, Loss: 1}, "12 13 21 31"},
		{"inbound", engine.Disturbance{Node: 1, Loss: 1, OnlyIn: true}, "21 31"},
		{"outbound", engine.Disturbance{Node: 1, Loss: 1, OnlyOut: true}, "12 13"},
		{"partial", engine.Disturbance{Node: 2, Loss: 1, Peers: []int{3}}, "23 32"},
		{"partial and one-way", engine.Disturbance{Node: 3, Loss: 1, Peers: []int{1}, OnlyOut: true}, "31"},
		{"from itself", engine.Disturbance{Node: 2, Loss: 1, Peers: []int{2}}, ""},
	} {
		t.Run(c.name, func(t *testing.T) {
			eachBackend(t, func(t *testing.T, backend Backend) {
				r := startAgents(t, backend)
				heal := r.Disturb(c.Disturbance)
				held := r.probe(c.cut)
				heal()
				r.await(held...)
			})
		})
	}
}

func TestOverlappingFaultsHealApart(t *testing.T) {
	eachBackend(t, func(t *testing.T, backend Backend) {
		r := startAgents(t, backend)
		healFirst, healSecond := r.Disturb(engine.Disturbance{Node: 1, Loss: 1}), r.Disturb(engine.Disturbance{Node: 2, Loss: 1})
		held := r.probe("12 13 21 23 31 32")
		healFirst()
		healFirst()
		r.await("13-on-13", "13-on-31", "31-on-13", "31-on-31")
		r.refute("12-on-12", "12-on-21", "21-on-12", "21-on-21", "23-on-23", "32-on-23")
		healSecond()
		r.await(held...)
	})
}

func TestConnectionDialledDuringACutWaits(t *testing.T) {
	eachBackend(t, func(t *testing.T, backend Backend) {
		r := startAgents(t, backend)
		heal := r.Disturb(engine.Disturbance{Node: 1, Loss: 1})
		r.dial('1', "out", '2')
		r.dial('3', "in", '1')
		r.dial('2', "beside", '3')
		r.await("open beside")
		r.refute("open out", "open in")
		heal()
		r.await("open out", "open in")
	})
}

func TestLastWordsOfAClosedConnectionAreCut(t *testing.T) {
	eachBackend(t, func(t *testing.T, backend Backend) {
		r := startAgents(t, backend)
		heal := r.Disturb(engine.Disturbance{Node: 1, Loss: 1})
		// In one write, so that the socket is often gone before a proxy asks whose it is.
		r.tell('1', "send 12 farewell\nclose 12\nsend 13 goodbye\nclose 13")
		r.await("closed 12", "closed 13")
		r.refute("farewell", "goodbye")
		heal()
		r.await("farewell", "goodbye")
	})
}

func TestRestartedNodeStaysCut(t *testing.T) {
	eachBackend(t, func(t *testing.T, backend Backend) {
		r := newRig(t, backend)
		first := r.startAgent(1)
		r.startAgent(2)
		r.dial('2', "old", '1')
		r.await("open old")
		heal := r.Disturb(engine.Disturbance{Node: 1, Loss: 1})
		first.Signal(syscall.SIGKILL)
		first.Wait()
		r.startAgent(1)
		r.dial('1', "new", '2')
		r.refute("open new")
		heal()
		r.await("open new")
	})
}

func TestDelayHoldsBothWays(t *testing.T) {
	eachBackend(t, func(t *testing.T, backend Backend) {
		const delay = 50 * time.Millisecond
		r := startAgents(t, backend)
		r.Disturb(engine.Disturbance{Node: 1, Delay: delay})
		r.Disturb(engine.Disturbance{Node: 2, Delay: delay})
		for way, least := range map[string]time.Duration{"13": delay, "31": delay, "12": 2 * delay} {
			sent := time.Now()
			r.tell(way[0], "send", way, way)
			if r.await(way); time.Since(sent) < least {
				t.Errorf("link %s took %s, want at least %s", way, time.Since(sent), least)
			}
		}
	})
}

func TestStreamKeepsEveryByteInOrder(t *testing.T) {
	eachBackend(t, func(t *testing.T, backend Backend) {
		r := startAgents(t, backend)
		healLoss := r.Disturb(engine.Disturbance{Node: 1, Loss: 0.05})
		healDelay := r.Disturb(engine.Disturbance{Node: 2, Delay: 10 * time.Millisecond})
		r.tell('1', "count 12 3000")
		r.tell('2', "count 12 3001")
		for _, change := range []func(){
			func() { time.AfterFunc(30*time.Millisecond, r.Disturb(engine.Disturbance{Node: 1, Loss: 1})) }, healDelay, healLoss,
		} {
			time.Sleep(50 * time.Millisecond)
			change()
		}
		r.await("total 3000", "total 3001")
		r.refute("disorder")
	})
}

func init() {
	roles["client"] = func(args []string) { fmt.Println(echo(must(net.Dial("tcp", args[0])), "from a process")) }
}

func echo(conn net.Conn, text string) string {
	defer conn.Close()
	_ = conn.SetDeadline(time.Now().Add(patience))
	must(fmt.Fprintln(conn, text))
	return strings.TrimSpace(must(bufio.NewReader(conn).ReadString('\n')))
}

func TestClientsAreNeverDisturbed(t *testing.T) {
	eachBackend(t, func(t *testing.T, backend Backend) {
		r := startAgents(t, backend)
		r.Disturb(engine.Disturbance{Node: 1, Loss: 1, Delay: time.Hour})
		if got := echo(must(r.Dial(t.Context(), r.Addresses(1).Client.String())), "hello"); got != "hello" {
			t.Errorf("echo = %q", got)
		}
		r.start(0, "client", r.Addresses(1).Client.String())
		r.await("from a process")

		// Some systems serve clients on the peer port.
		conn := must(r.Dial(t.Context(), r.Addresses(1).Advertise.String()))
		defer conn.Close()
		must(fmt.Fprintln(conn, "dialled"))
		r.start(0, "agent", "127.0.0.1:0", "127.0.0.1:0")
		r.dial('0', "by-a-client", '1')
		r.await("dialled", "open by-a-client")
	})
}

func TestDialBehavesAsUsual(t *testing.T) {
	eachBackend(t, func(t *testing.T, backend Backend) {
		r := newRig(t, backend)
		address := r.Addresses(1).Client.String()
		if _, err := r.Dial(t.Context(), address); !errors.Is(err, syscall.ECONNREFUSED) {
			t.Errorf("dialling a node that is down: %v", err)
		}
		r.startAgent(1)
		conn := must(r.Dial(t.Context(), address))
		defer conn.Close()
		_ = conn.SetDeadline(time.Now().Add(10 * time.Millisecond))
		if _, err := io.ReadAll(conn); !errors.Is(err, os.ErrDeadlineExceeded) {
			t.Errorf("reading past a deadline: %v", err)
		}
	})
}

func TestMissingProgramFailsToStart(t *testing.T) {
	eachBackend(t, func(t *testing.T, backend Backend) {
		r := newRig(t, backend)
		for _, program := range []string{"no-such-program", "/no/such/program"} {
			if err := r.Command(t.Context(), 1, program).Start(); err == nil || !strings.Contains(err.Error(), program) {
				t.Errorf("starting %s: %v", program, err)
			}
		}
	})
}

func TestChoose(t *testing.T) {
	if choice, err := Choose(" Proxy"); err != nil || choice.Backend != Proxy {
		t.Errorf("Choose(Proxy) = %v, %v", choice, err)
	}
	if choice, err := Choose(""); err != nil || choice != Detect() {
		t.Errorf("Choose() = %v, %v", choice, err)
	}
	if choice, err := ChooseAgain("auto", Proxy); err != nil || choice != (Choice{Proxy, "as recorded"}) {
		t.Errorf("ChooseAgain(auto, proxy) = %v, %v", choice, err)
	}
	if choice, err := ChooseAgain("proxy", Packet); err != nil || choice.Backend != Proxy {
		t.Errorf("ChooseAgain(proxy, packet) = %v, %v", choice, err)
	}
	if choice, err := ChooseAgain("", Packet); err != nil || (choice.Backend == Packet) != (probePackets() == nil) {
		t.Errorf("ChooseAgain(, packet) = %v, %v", choice, err)
	}
	if _, err := Choose("packets"); exit.Code(err) != 2 || !strings.Contains(err.Error(), `"packet"`) {
		t.Errorf("Choose(packets): %v", err)
	}
}

// BenchmarkHeal reports how long after a partition of five election timeouts its traffic arrives.
func BenchmarkHeal(b *testing.B) {
	for _, backend := range []Backend{Proxy, Packet} {
		b.Run(string(backend), func(b *testing.B) {
			var waited time.Duration
			for b.Loop() {
				r := startAgents(b, backend)
				heal := r.Disturb(engine.Disturbance{Node: 1, Loss: 1})
				r.dial('1', "new", '2')
				held := append(r.probe("12 13 21 31"), "open new")
				time.Sleep(5*election - leakTime)
				healed := time.Now()
				heal()
				r.await(held...)
				waited += time.Since(healed)
			}
			b.ReportMetric(float64(waited)/float64(b.N), "ns/op")
		})
	}
}
