package main

import (
	"errors"
	"fmt"
	"net"
	"os"
	"os/exec"
	"os/signal"
	"runtime"
	"sync"
	"sync/atomic"
	"syscall"
	"time"

	"golang.org/x/sys/unix"
)

func init() {
	// Ways to end.
	roles["panic"] = func() { time.Sleep(time.Second); panic("on purpose") }
	roles["exit"] = func() { os.Exit(7) }
	roles["segfault"] = func() { fmt.Println(*(*int)(nil)) }
	roles["self-kill"] = func() { syscall.Kill(os.Getpid(), syscall.SIGKILL) }
	roles["signal"] = func() {
		signals := make(chan os.Signal, 1)
		signal.Notify(signals, syscall.SIGTERM)
		time.Sleep(time.Second)
		check(must(os.FindProcess(os.Getpid())).Signal(syscall.SIGTERM))
		fmt.Println("got", <-signals)
	}

	// What cannot be simulated.
	roles["spin"] = func() {
		for {
		}
	}
	roles["toil"] = func() {
		for {
			for range 1 << 20 {
			}
			time.Sleep(time.Microsecond)
		}
	}
	roles["spin-politely"] = func() {
		for {
			runtime.Gosched()
		}
	}
	roles["block"] = func() {
		r, w, _ := os.Pipe()
		r.Read(make([]byte, 1))
		w.Close()
	}
	roles["child"] = func() { exec.Command("/bin/true").Run() }
	roles["udp"] = func() { net.ListenPacket("udp", "127.0.0.1:0") }
	roles["dns"] = func() { net.LookupHost("peer.invalid") }
	roles["idle"] = func() {
		for {
			time.Sleep(time.Second)
		}
	}
	roles["deadlock"] = func() { select {} }

	roles["poll"] = poll
	roles["race"] = race
	roles["order"] = order
	roles["timers"] = timers
	roles["clocks"] = clocks
	roles["interfaces"] = func() {
		card, err := net.InterfaceByIndex(2)
		check(err)
		addresses, err := card.Addrs()
		fmt.Println(card.Name, addresses, err)
	}
	roles["file-times"] = fileTimes
	roles["tick"] = func() {
		fmt.Println("ticking")
		for {
			time.Sleep(time.Millisecond)
		}
	}
}

// poll waits in the ways that only preemption makes work.
func poll() {
	for end := time.Now().Add(5 * time.Millisecond); time.Now().Before(end); {
	}
	var done atomic.Bool
	time.AfterFunc(5*time.Millisecond, func() { done.Store(true) })
	for !done.Load() {
		runtime.Gosched()
	}
	var mu sync.Mutex
	time.AfterFunc(5*time.Millisecond, func() { done.Store(false) })
	for done.Load() {
		mu.Lock()
		mu.Unlock()
	}
}

// race loses updates only if goroutines switch where none of them blocks.
func race() {
	var mu sync.Mutex
	for name, between := range map[string]func(){
		"lock":    func() { mu.Lock(); mu.Unlock() },
		"channel": func() { make(chan int, 1) <- 1 },
		"yield":   runtime.ConanYield,
	} {
		const each = 4000
		count := 0
		var group sync.WaitGroup
		for range 10 {
			group.Go(func() {
				for range each {
					seen := count
					between()
					count = seen + 1
				}
			})
		}
		group.Wait()
		expect(count < 10*each, "no switch at any %s", name)
	}
}

// order prints the order in which goroutines that start together get to run.
func order() {
	var group sync.WaitGroup
	for i := range 12 {
		group.Go(func() { fmt.Println(i) })
	}
	group.Wait()
}

// clocks reads the wall clock in the ways that go around package time, and twice in a row.
func clocks() {
	var viaSyscall syscall.Timeval
	var viaUnix unix.Timeval
	var precise unix.Timespec
	check(errors.Join(syscall.Gettimeofday(&viaSyscall), unix.Gettimeofday(&viaUnix), unix.ClockGettime(unix.CLOCK_REALTIME, &precise)))
	for _, reading := range []int64{viaSyscall.Nano(), viaUnix.Nano(), precise.Nano()} {
		expect(time.Since(time.Unix(0, reading)).Abs() < 10*time.Microsecond, "a clock reads %v at %v", time.Unix(0, reading), time.Now())
	}
	began := time.Now()
	expect(time.Since(began) > 0, "no time passed between two readings")
}

// timers checks that timers are never early, nor much later for a crowd of busy goroutines.
func timers() {
	var stop atomic.Bool
	for range 400 {
		go func() {
			for !stop.Load() {
				runtime.Gosched()
			}
		}()
	}
	for d := range 20 * time.Nanosecond {
		began, want := time.Now(), d*d*d*time.Microsecond
		time.Sleep(want)
		took := time.Since(began)
		expect(took >= want && took < want+10*time.Millisecond, "a sleep of %v took %v", want, took)
	}
	stop.Store(true)
	began := time.Now()
	time.Sleep(1000 * time.Hour)
	expect(time.Since(began).Round(time.Second) == 1000*time.Hour, "a long sleep took %v", time.Since(began))
}

func fileTimes() {
	modified := func() time.Time { return must(os.Stat("file")).ModTime() }
	check(os.WriteFile("file", []byte("a"), 0o600))
	first := modified()
	expect(time.Since(first).Abs() < time.Second, "a new file's time is %v at %v", first, time.Now())
	time.Sleep(time.Hour)
	must(os.ReadFile("file"))
	expect(modified().Equal(first), "the time of an unchanged file moved")
	check(os.WriteFile("file", []byte("b"), 0o600))
	expect(modified().Sub(first) >= time.Hour, "the time of a changed file did not move")
	check(os.Chtimes("file", first, first))
	expect(modified().Equal(first), "a chosen time was not kept")
}
