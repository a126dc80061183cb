//go:build cgo

package network

import (
	"bufio"
	"bytes"
	"context"
	"encoding/binary"
	"fmt"
	"net"
	"os"
	"os/exec"
	"slices"
	"strings"
	"syscall"
	"testing"
	"time"
	"unsafe"

	"golang.org/x/sys/unix"

	"conan.example/conan/campaign/internal/engine"
	"conan.example/conan/internal/child"
)

const (
	datagramBytes = 16
	// Sent in one call, as a segmentation offload, to show that they are still lost one by one.
	datagramsPerGroup = 10
	// Few enough for every buffer on the way, however late its reader is.
	groupsPerBatch = 20
)

func init() {
	roles["datagrams"], roles["owner"] = runDatagrams, runOwner
	// Now, because only the first thread has the parent-death signal, and initialisers run on it.
	if len(os.Args) > 1 && os.Args[1] == "identity" {
		var signal int32
		_, _, _ = unix.Syscall(unix.SYS_PRCTL, unix.PR_GET_PDEATHSIG, uintptr(unsafe.Pointer(&signal)), 0)
		fmt.Printf("%d %d %d %d %d %d %q\n", os.Getpid(), os.Getppid(), unix.Getpgrp(), os.Getuid(), os.Getgid(), signal, os.Args[2:])
		os.Exit(7)
	}
}

func monotonic() uint64 {
	var now unix.Timespec
	_ = unix.ClockGettime(unix.CLOCK_MONOTONIC, &now)
	return uint64(now.Nano())
}

// runDatagrams prints the group and age of each datagram that it gets, and sends "GROUP COUNT" on demand.
func runDatagrams(args []string) {
	conn := must(net.ListenUDP("udp4", must(net.ResolveUDPAddr("udp4", args[0]))))
	peer := must(net.ResolveUDPAddr("udp4", args[1]))
	_ = conn.SetReadBuffer(1 << 20)
	_ = must(conn.SyscallConn()).Control(func(fd uintptr) {
		must(0, unix.SetsockoptInt(int(fd), unix.SOL_UDP, unix.UDP_SEGMENT, datagramBytes))
	})
	go func() {
		for datagram := make([]byte, datagramBytes); ; {
			must(conn.Read(datagram))
			fmt.Println(int64(binary.BigEndian.Uint64(datagram)), monotonic()-binary.BigEndian.Uint64(datagram[8:]))
		}
	}()
	fmt.Println("ready", args[0])
	for orders := bufio.NewScanner(os.Stdin); orders.Scan(); {
		var group, count int
		must(fmt.Sscan(orders.Text(), &group, &count))
		datagram := binary.BigEndian.AppendUint64(binary.BigEndian.AppendUint64(nil, uint64(group)), monotonic())
		must(conn.WriteTo(bytes.Repeat(datagram, count), peer))
	}
}

// measure sends datagrams from node 1 to node 2 under d. It returns how many of each group came, and
// the least time that one took.
func measure(t *testing.T, d engine.Disturbance, batches int) (arrived []int, least time.Duration) {
	r := newRig(t, Packet)
	from, to := r.Addresses(1).Peer.String(), r.Addresses(2).Advertise.String()
	r.start(1, "datagrams", from, to)
	r.start(2, "datagrams", to, from)
	r.await("ready "+from, "ready "+to)
	r.Disturb(d)
	arrived, least = make([]int, batches*groupsPerBatch), time.Hour
	for batch := range batches {
		for i := range groupsPerBatch {
			r.tell('1', batch*groupsPerBatch+i, datagramsPerGroup)
		}
		// A marker, repeated until it gets through, shows that the batch is over.
		marker, deadline := -1-batch, time.After(patience)
		for group := 0; group != marker; {
			select {
			case line := <-r.lines:
				var age time.Duration
				if must(fmt.Sscan(line, &group, &age)); group >= 0 {
					arrived[group]++
					least = min(least, age)
				}
			case <-time.After(5*time.Millisecond + d.Delay):
				r.tell('1', marker, 1)
			case <-deadline:
				t.Fatal("no marker got through")
			}
		}
	}
	return arrived, least
}

func lostShare(arrived []int) float64 {
	total := 0
	for _, count := range arrived {
		total += count
	}
	return 1 - float64(total)/float64(len(arrived)*datagramsPerGroup)
}

func TestLossIsThatShareOfPackets(t *testing.T) {
	arrived, _ := measure(t, engine.Disturbance{Node: 2, Loss: 0.3}, 30)
	lost := lostShare(arrived)
	t.Logf("lost %.1f%% of %d datagrams", 100*lost, len(arrived)*datagramsPerGroup)
	// The bounds are more than six standard deviations away.
	if lost < 0.26 || lost > 0.34 {
		t.Error("want about 30%")
	}
	if !slices.ContainsFunc(arrived, func(count int) bool { return count%datagramsPerGroup != 0 }) {
		t.Error("offloaded datagrams were lost only in whole groups")
	}
}

func TestDelayIsThatLong(t *testing.T) {
	arrived, least := measure(t, engine.Disturbance{Node: 2, Delay: 50 * time.Millisecond}, 10)
	t.Logf("the quickest of %d datagrams took %s", len(arrived)*datagramsPerGroup, least)
	if least < 50*time.Millisecond || least > 75*time.Millisecond {
		t.Error("want about 50ms")
	}
	if lost := lostShare(arrived); lost != 0 {
		t.Errorf("lost %.1f%% too", 100*lost)
	}
}

func TestOtherLinksLoseNothing(t *testing.T) {
	if arrived, _ := measure(t, engine.Disturbance{Node: 3, Loss: 1}, 5); lostShare(arrived) != 0 {
		t.Errorf("lost %.1f%%", 100*lostShare(arrived))
	}
}

func TestProcessIsAnOrdinaryChild(t *testing.T) {
	eachBackend(t, func(t *testing.T, backend Backend) {
		r := newRig(t, backend)
		args := []string{"", "two words", strings.Repeat("long", 2000)}
		process := r.start(1, append([]string{"identity"}, args...)...)
		want := fmt.Sprintf("%d %d %d %d %d %d %q", process.PID(), os.Getpid(), process.PID(), os.Getuid(), os.Getgid(), syscall.SIGKILL, args)
		if got := r.next(); got != want {
			t.Errorf("it saw itself as %.80s, want %.80s", got, want)
		}
		if code := process.Wait().ExitCode(); code != 7 {
			t.Errorf("exit code %d", code)
		}
	})
}

func TestNextClusterInheritsNothing(t *testing.T) {
	first := newRig(t, Packet)
	staleHeal := first.Disturb(engine.Disturbance{Node: 1, Loss: 1})
	_ = first.Close()
	// Takes every other waiting fabric, until it gets this one.
	second := startAgents(t, Packet)
	for second.Network.(*packets).fabric != first.Network.(*packets).fabric {
		second = startAgents(t, Packet)
	}
	if second.Addresses(1) == first.Addresses(1) {
		t.Error("the ports are the same")
	}
	second.Disturb(engine.Disturbance{Node: 1, Loss: 1, Peers: []int{2}})
	staleHeal()
	second.probe("12 21")
}

func TestKilledKeeperIsReportedAndReplaced(t *testing.T) {
	newRig(t, Packet)
	broken := must(New(Packet, 1, election))
	keeper := broken.(*packets).fabric.keeper
	keeper.Signal(syscall.SIGKILL)
	keeper.Wait()
	if _, err := broken.Dial(t.Context(), broken.Addresses(1).Client.String()); err == nil || broken.Err() == nil {
		t.Errorf("Dial: %v; Err: %v", err, broken.Err())
	}
	_ = broken.Close()
	next := must(New(Packet, 1, election))
	defer next.Close()
	if err := next.Err(); err != nil {
		t.Error(err)
	}
}

// runOwner stands for Conan. It prints the ids of the processes that hold its namespaces.
func runOwner([]string) {
	network := must(New(Packet, 2, election))
	node := must(child.Start(network.Command(context.Background(), 1, "sleep", "600")))
	fmt.Println(network.(*packets).fabric.keeper.PID(), node.PID())
	node.Wait()
}

func TestNothingOutlivesAKilledConan(t *testing.T) {
	newRig(t, Packet)
	owner := exec.CommandContext(t.Context(), must(os.Executable()), "owner")
	output := must(owner.StdoutPipe())
	must(0, owner.Start())
	var pids [2]int
	must(fmt.Fscan(output, &pids[0], &pids[1]))
	for _, link := range must(net.Interfaces()) {
		if bytes.Equal(link.HardwareAddr, hubMAC(1)) || bytes.Equal(link.HardwareAddr, nodeMAC(1)) {
			t.Errorf("the host has gained %s", link.Name)
		}
	}
	_, _ = owner.Process.Kill(), owner.Wait()
	for _, pid := range pids {
		for began := time.Now(); ; time.Sleep(time.Millisecond) {
			if _, err := os.Readlink(fmt.Sprintf("/proc/%d/ns/net", pid)); err != nil {
				break
			}
			if time.Since(began) > patience {
				t.Fatalf("process %d is still there", pid)
			}
		}
	}
}

// BenchmarkFabric builds the namespaces of five nodes, as each job does once.
func BenchmarkFabric(b *testing.B) {
	newRig(b, Packet)
	for b.Loop() {
		f := must(newFabric(shape{5, election}))
		b.Cleanup(f.destroy)
	}
}
