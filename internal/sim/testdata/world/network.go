package main

import (
	"bufio"
	"bytes"
	"crypto/rand"
	"errors"
	"fmt"
	"io"
	"net"
	"os"
	"syscall"
	"time"

	"conan.example/conan/internal/sim/driver"
)

const quick = 30 * time.Millisecond

func init() {
	roles["echo"] = func() { serve(func(c *net.TCPConn) { io.Copy(c, c) }) }
	// A relay passes its clients' bytes to node 2, and the answers back.
	roles["relay"] = func() {
		serve(func(c *net.TCPConn) {
			peer := dial(2)
			go io.Copy(peer, c)
			io.Copy(c, peer)
		})
	}
	roles["print"] = func() { serve(func(c *net.TCPConn) { io.Copy(os.Stdout, c) }) }
	roles["farewell"] = func() {
		serve(func(c *net.TCPConn) {
			c.Write([]byte("farewell"))
			os.Exit(0)
		})
	}
	roles["dial-node-2"] = func() { dial(2) }
	roles["call-driver"] = func() {
		fmt.Fprintln(must(net.Dial("unix", driver.Root+"/socket")), "unix")
		fmt.Fprintln(dial(0), "tcp")
	}
	for name, scenario := range map[string]func(){
		"partition": partition, "one-way": oneWay, "loss": loss, "delay": delay, "kill": kill, "pause": pause,
		"flow-control": flowControl, "half-close": halfClose, "last-words": lastWords, "addresses": addresses,
		"calls-to-driver": callsToDriver, "many-connections": manyConnections, "give-up": giveUp, "abandoned-dials": abandonedDials,
	} {
		scenarios[name] = func([]string) { scenario() }
	}
}

// ping returns how long a byte takes to come back.
func ping(c net.Conn) time.Duration {
	began := time.Now()
	must(c.Write([]byte{1}))
	must(c.Read(make([]byte, 1)))
	return time.Since(began)
}

// readError returns what a read with a deadline gives.
func readError(c net.Conn, patience time.Duration) error {
	c.SetReadDeadline(time.Now().Add(patience))
	defer c.SetReadDeadline(time.Time{})
	_, err := c.Read(make([]byte, 1))
	return err
}

func expectError(got, want error) { expect(errors.Is(got, want), "got %v, want %v", got, want) }

// relayed returns a connection whose bytes cross the link between nodes 1 and 2.
func relayed(role string) net.Conn {
	start(1, "relay")
	start(2, role)
	c := dial(1)
	time.Sleep(quick)
	return c
}

func partition() {
	c := relayed("echo")
	healOther := driver.Disturb(driver.Disturbance{Node: 2, Peers: []int{3}, Loss: 1})
	expect(ping(c) < quick, "a cut to node 3 affected node 1")
	heal := driver.Disturb(driver.Disturbance{Node: 2, Loss: 1})
	healOther()
	late := dial(1)
	for _, c := range []net.Conn{c, late} {
		must(c.Write([]byte{1}))
		expectError(readError(c, 5*time.Second), os.ErrDeadlineExceeded)
	}
	expect(ping(dial(2)) < quick, "a partition affected a client")
	heal()
	check(readError(c, 3*time.Second))
	check(readError(late, 3*time.Second))
}

func oneWay() {
	c := relayed("print")
	heal := driver.Disturb(driver.Disturbance{Node: 2, OnlyOut: true, Loss: 1})
	for _, word := range []string{"first", "second"} {
		fmt.Fprint(c, word)
		time.Sleep(time.Second)
	}
	expect(string(logOf(2)) == "first", "without acknowledgements, node 2 got %q", logOf(2))
	heal()
	time.Sleep(2 * time.Second)
	expect(string(logOf(2)) == "firstsecond", "after healing, node 2 has %q", logOf(2))
}

func loss() {
	c := relayed("echo")
	driver.Disturb(driver.Disturbance{Node: 1, Loss: 0.2})
	slow := 0
	for range 200 {
		if ping(c) >= 200*time.Millisecond {
			slow++
		}
	}
	expect(slow > 30 && slow < 130, "%d of 200 round trips needed a retransmission", slow)
	expectEcho(c, 2<<20)
}

func expectEcho(c net.Conn, size int) {
	sent, got := make([]byte, size), make([]byte, size)
	rand.Read(sent)
	go (&net.Buffers{sent[:size/3], sent[size/3:]}).WriteTo(c)
	must(io.ReadFull(c, got))
	expect(bytes.Equal(sent, got), "the stream was corrupted")
}

func delay() {
	c := relayed("echo")
	heal := driver.Disturb(driver.Disturbance{Node: 2, OnlyIn: true, Delay: time.Second})
	took := ping(c)
	expect(took > time.Second && took < time.Second+quick, "a delayed round trip took %v", took)
	heal()
	expect(ping(c) < quick, "the delay outlasted healing")
}

func giveUp() {
	start(2, "echo")
	driver.Disturb(driver.Disturbance{Node: 2, Loss: 1})
	start(1, "dial-node-2").Wait()
	expect(bytes.Contains(logOf(1), []byte("connection timed out")), "the dial ended with %s", logOf(1))
}

func kill() {
	p := start(1, "echo")
	idle, busy := dial(1), dial(1)
	ping(idle)
	p.Pause()
	must(busy.Write([]byte("unread")))
	time.Sleep(quick)
	p.Kill()
	exit := p.Wait()
	expect(exit.Killed && exit.String() == "signal: killed", "the exit is %+v", exit)

	expectError(readError(idle, quick), io.EOF)
	expectError(readError(busy, quick), syscall.ECONNRESET)
	must(idle.Write([]byte{1}))
	time.Sleep(quick)
	_, err := idle.Write([]byte{1})
	expectError(err, syscall.EPIPE)
	_, err = net.Dial("tcp", addressOf(1))
	expectError(err, syscall.ECONNREFUSED)

	start(1, "echo")
	p.Kill()
	expect(ping(dial(1)) < quick, "the restarted node is slow")
}

func pause() {
	p := start(1, "echo")
	first, second := p.Pause(), p.Pause()
	c := dial(1)
	must(c.Write([]byte{1}))
	first()
	first()
	expectError(readError(c, time.Minute), os.ErrDeadlineExceeded)
	second()
	check(readError(c, quick))
}

func flowControl() {
	resume := start(1, "echo").Pause()
	c := dial(1)
	c.SetWriteDeadline(time.Now().Add(time.Second))
	n, err := c.Write(make([]byte, 8<<20))
	expectError(err, os.ErrDeadlineExceeded)
	expect(n == 256<<10, "a paused node's connection took %d bytes", n)
	c.SetWriteDeadline(time.Time{})
	resume()
	must(io.ReadFull(c, make([]byte, n)))
	expectEcho(c, 3<<20)
}

func halfClose() {
	start(1, "echo")
	c := dial(1)
	fmt.Fprint(c, "hello")
	check(c.CloseWrite())
	expect(string(must(io.ReadAll(c))) == "hello", "the answer to a half-closed connection was lost")
}

func lastWords() {
	p := start(1, "farewell")
	c := dial(1)
	expect(!p.Wait().Killed, "an exit counted as a kill")
	expect(string(must(io.ReadAll(c))) == "farewell", "what a node wrote before it ended was lost")
}

func addresses() {
	start(1, "echo")
	c := dial(1)
	expect(c.RemoteAddr().String() == "10.0.0.1:7000", "the peer is %v", c.RemoteAddr())
	expect(c.LocalAddr().(*net.TCPAddr).IP.String() == driver.Host(0), "the driver is %v", c.LocalAddr())
	_, err := net.Dial("tcp", "localhost:7000")
	expectError(err, syscall.ECONNREFUSED)
	_, err = net.Listen("tcp", addressOf(1))
	expectError(err, syscall.EADDRNOTAVAIL)
	listener := must(net.Listen("tcp", "localhost:0"))
	_, err = net.Listen("tcp", listener.Addr().String())
	expectError(err, syscall.EADDRINUSE)
	must(net.Dial("tcp", listener.Addr().String()))
	_, err = net.Dial("tcp", "10.0.0.200:7000")
	expectError(err, syscall.ENETUNREACH)
}

func callsToDriver() {
	listeners := []net.Listener{must(net.Listen("unix", driver.Root+"/socket")), must(net.Listen("tcp", addressOf(0)))}
	driver.Disturb(driver.Disturbance{Node: 1, Loss: 1})
	start(1, "call-driver")
	for _, listener := range listeners {
		line := must(bufio.NewReader(must(listener.Accept())).ReadString('\n'))
		expect(line == listener.Addr().Network()+"\n", "the node said %q", line)
	}
}

// abandonedDials gives up at every stage of the handshake. Whatever the server has accepted must then end.
func abandonedDials() {
	listener := must(net.Listen("tcp", addressOf(0))).(*net.TCPListener)
	for patience := range 100 {
		if c, err := net.DialTimeout("tcp", addressOf(0), time.Duration(1+patience)*10*time.Microsecond); err == nil {
			c.Close()
		}
	}
	listener.SetDeadline(time.Now().Add(time.Minute))
	for c, err := listener.Accept(); err == nil; c, err = listener.Accept() {
		expect(!errors.Is(readError(c, time.Second), os.ErrDeadlineExceeded), "an abandoned connection stayed open")
	}
}

// manyConnections makes more than can be open at once.
func manyConnections() {
	start(1, "echo")
	for range 9000 {
		c := dial(1)
		ping(c)
		c.Close()
	}
}
