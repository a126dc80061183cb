package main

import (
	"context"
	"fmt"
	"net"
	"os"
	"sync/atomic"
	"time"

	"conan.example/conan/campaign/internal/engine"
	"conan.example/conan/internal/child"
	"conan.example/conan/internal/record"
	"conan.example/conan/internal/sim/driver"
	"conan.example/conan/internal/system"
)

// Each machine has ports of its own, so every node takes the same ones.
const clientPort, peerPort, sparePort, injectorPort = 7001, 7002, 7003, 7000

// machines implements engine.Machines and engine.Hardware.
type machines struct{}

var _ engine.Hardware = machines{}

func (machines) Dir() string { return driver.Root }

func (machines) Addresses(node int) system.Addresses {
	at := func(port int) system.Address { return system.Address{Host: driver.Host(node), Port: port} }
	return system.Addresses{Client: at(clientPort), Peer: at(peerPort), Advertise: at(peerPort), Spare: [2]system.Address{at(sparePort), at(sparePort + 1)}}
}

func (machines) Start(node system.Node, launch system.Launch, log string) (engine.Process, error) {
	started, err := driver.Start(driver.Command{
		Machine: node.Number, Program: launch.Args[0], Args: launch.Args[1:], Env: launch.Env, Dir: node.Dir, Log: log,
	})
	return process{started}, err
}

func (machines) Listen() (net.Listener, string, error) {
	address := system.Address{Host: driver.Host(0), Port: injectorPort}.String()
	listener, err := net.Listen("tcp", address)
	return listener, address, err
}

func (machines) Dial(ctx context.Context, address string) (net.Conn, error) {
	return new(net.Dialer).DialContext(ctx, "tcp", address)
}

// commands counts those started, to give each a log of its own.
var commands atomic.Int64

// StartCommand runs one of the system's helpers, in the world's folder.
func (machines) StartCommand(command system.Command) (*child.Piped, error) {
	log := fmt.Sprintf("%s/command%d.log", driver.Root, commands.Add(1))
	helper, err := driver.StartHelper(driver.Command{Program: command.Args[0], Args: command.Args[1:], Env: command.Env, Log: log})
	if err != nil {
		return nil, err
	}
	return &child.Piped{
		Input: helper.Input, Output: helper.Output, Done: helper.Done(), Kill: helper.Kill,
		Ending: func() child.Ending {
			exit := helper.Wait()
			var stderr child.Tail
			text, _ := os.ReadFile(log) // the ending counts without it
			_, _ = stderr.Write(text)
			return child.Ending{How: exit.String(), Code: exit.Status.ExitStatus(), LastErrors: stderr.String()}
		},
	}, nil
}

func (machines) Disturb(d engine.Disturbance) (heal func()) {
	return driver.Disturb(driver.Disturbance(d))
}

func (machines) Mount(node system.Node, mayLosePower bool) (engine.Disk, error) {
	return driver.Mount(node.Number, node.Dir, mayLosePower)
}

func (machines) SkewClock(node int, jump time.Duration, rate float64) (heal func()) {
	return driver.SkewClock(node, jump, rate)
}

// WatchStarvation never reports any, since the clock stands still while a node waits for the processor.
func (machines) WatchStarvation(context.Context) func() bool { return func() bool { return false } }

// A process implements engine.Process.
type process struct{ *driver.Process }

func (p process) Wait() *record.Exit {
	exit := p.Process.Wait()
	if exit.Killed {
		return nil
	}
	return &record.Exit{How: exit.String(), External: engine.ToldToEnd(exit.Status)}
}
