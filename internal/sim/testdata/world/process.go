package main

import (
	"fmt"
	"os"
	"os/signal"
	"syscall"
	"time"
)

func init() {
	// As etcd does, this cleans up and then dies of the signal.
	roles["graceful"] = func() {
		signals := make(chan os.Signal, 1)
		signal.Notify(signals, syscall.SIGTERM)
		fmt.Println("got", <-signals)
		signal.Stop(signals)
		check(syscall.Kill(os.Getpid(), syscall.SIGTERM))
	}
	scenarios["terminate"] = func([]string) { terminate() }
	scenarios["log-times"] = func([]string) { logTimes() }
	scenarios["restarts"] = func([]string) { restarts() }
}

func terminate() {
	graceful, plain, unborn := start(1, "graceful"), start(2, "echo"), startProgram(3, "world", "graceful")
	resume := graceful.Pause()
	unborn.Terminate()
	graceful.Terminate()
	plain.Terminate()
	time.Sleep(time.Second)
	expect(len(logOf(1)) == 0, "a paused process handled a signal")
	resume()
	for _, exit := range []fmt.Stringer{graceful.Wait(), plain.Wait(), unborn.Wait()} {
		expect(exit.String() == "signal: terminated", "a process ended with %v", exit)
	}
	expect(string(logOf(1)) == "got terminated\n", "the handler printed %q", logOf(1))

	start(2, "echo")
	plain.Terminate()
	time.Sleep(quick)
	ping(dial(2))
}

func logTimes() {
	start(1, "print")
	c := dial(1)
	for range 2 {
		sent := time.Now()
		fmt.Fprint(c, "line")
		time.Sleep(time.Minute)
		after := must(os.Stat("n1.log")).ModTime().Sub(sent)
		expect(after > 0 && after < quick, "the log's time is %v after the line was sent", after)
	}
}

func restarts() {
	for range 50 {
		p := start(1, "echo")
		c := dial(1)
		ping(c)
		p.Kill()
		check(c.Close())
	}
}
