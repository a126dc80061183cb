package network

import (
	"cmp"
	"fmt"
	"time"

	"conan.example/conan/campaign/internal/engine"
	"conan.example/conan/internal/exit"
	"conan.example/conan/internal/suggest"
)

// A Backend is a way to join nodes and disturb their traffic.
type Backend string

const (
	// Auto is Packet where this machine allows it, and else Proxy.
	Auto Backend = "auto"
	// Packet gives each node a network namespace, and loses and delays real packets.
	Packet Backend = "packet"
	// Proxy puts a TCP proxy on loopback in front of each node.
	Proxy Backend = "proxy"
)

// A Choice is Packet or Proxy, with the reason for it.
type Choice struct {
	Backend Backend
	Reason  string
}

func (c Choice) String() string { return fmt.Sprintf("%s (%s)", c.Backend, c.Reason) }

// ParseBackend reads a back end's name. An empty one is Auto.
func ParseBackend(name string) (Backend, error) {
	name, err := suggest.Choose("network", cmp.Or(name, string(Auto)), []string{string(Auto), string(Packet), string(Proxy)})
	return Backend(name), err
}

// Detect tells which back end this machine gets, and why. The first call tries out a small network.
func Detect() Choice {
	if err := probePackets(); err != nil {
		return Choice{Proxy, fmt.Sprint("this machine does not allow packet faults: ", err)}
	}
	return Choice{Packet, "a network namespace for each node"}
}

// Choose settles the back end that the user named, which fails if this machine does not allow it.
func Choose(name string) (Choice, error) {
	backend, err := ParseBackend(name)
	switch {
	case err != nil:
		return Choice{}, exit.Inputf("%w", err)
	case backend == Auto:
		return Detect(), nil
	case backend == Packet && probePackets() != nil:
		return Choice{}, fmt.Errorf("this machine does not allow packet faults: %w; use --network proxy", probePackets())
	}
	return Choice{backend, "as asked"}, nil
}

// ChooseAgain is Choose for a run that repeats an earlier one, whose back end Auto prefers.
func ChooseAgain(name string, earlier Backend) (Choice, error) {
	if backend, _ := ParseBackend(name); backend != Auto || (earlier != Packet && earlier != Proxy) {
		return Choose(name)
	}
	if earlier == Packet && probePackets() != nil {
		return Choice{Proxy, fmt.Sprint("recorded with packet faults, which this machine does not allow: ", probePackets())}, nil
	}
	return Choice{earlier, "as recorded"}, nil
}

// New returns the network of one cluster. Its timers scale with the election timeout. The back end is Packet or Proxy.
func New(backend Backend, nodes int, election time.Duration) (Network, error) {
	retransmit := engine.Retransmit(election)
	if backend == Packet {
		return newPackets(nodes, retransmit)
	}
	return newProxies(nodes, retransmit)
}
