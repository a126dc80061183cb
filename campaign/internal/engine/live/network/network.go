// Package network gives a cluster's nodes their addresses, and disturbs the traffic between them.
// Clients' traffic is never disturbed. It imports engine and the packages under internal.
package network

import (
	"context"
	"net"
	"os/exec"
	"slices"
	"time"

	"conan.example/conan/campaign/internal/engine"
	"conan.example/conan/internal/system"
)

// A Network joins the nodes of one cluster, numbered from 1.
type Network interface {
	Addresses(node int) system.Addresses
	// Command makes a process on a node's host. Node 0 is the clients' host. Its Path and Args
	// may be those of a launcher, so leave them alone.
	Command(ctx context.Context, node int, args ...string) *exec.Cmd
	// Started tells the network which process a node now is.
	Started(node, pid int)
	// Dial connects from the clients' host.
	Dial(ctx context.Context, address string) (net.Conn, error)
	// Disturb applies d, on top of any others, until heal is called.
	Disturb(d engine.Disturbance) (heal func())
	// Err says why the network can no longer be trusted, if it has broken.
	Err() error
	Close() error
}

// A condition is the state of one direction of one link.
type condition struct {
	loss  float64
	delay time.Duration
}

func conditionOf(disturbances []*engine.Disturbance, from, to int) condition {
	var c condition
	for _, d := range disturbances {
		reaches := func(peer int) bool { return peer != d.Node && (len(d.Peers) == 0 || slices.Contains(d.Peers, peer)) }
		if (from == d.Node && !d.OnlyIn && reaches(to)) || (to == d.Node && !d.OnlyOut && reaches(from)) {
			c.loss = 1 - (1-c.loss)*(1-d.Loss)
			c.delay += d.Delay
		}
	}
	return c
}
