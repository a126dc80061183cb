package driver

import (
	"slices"
	"sync"
	"time"
)

// A Disturbance is loss or delay on a node's links to other nodes. The driver's traffic is never disturbed.
type Disturbance struct {
	Node int
	// Peers are the other ends of the links. Empty means all.
	Peers           []int
	OnlyIn, OnlyOut bool
	Loss            float64 // the share of packets; 1 cuts the links
	Delay           time.Duration
}

func (d *Disturbance) affects(from, to int) bool {
	reaches := func(peer int) bool { return peer != d.Node && (len(d.Peers) == 0 || slices.Contains(d.Peers, peer)) }
	return (from == d.Node && !d.OnlyIn && reaches(to)) || (to == d.Node && !d.OnlyOut && reaches(from))
}

var (
	networkMu    sync.Mutex
	disturbances []*Disturbance
)

// Disturb applies d, on top of any others, until heal is called. It outlasts a restart of the node.
// Like Start, it is only for a function that Main has called.
func Disturb(d Disturbance) (heal func()) {
	d.Peers = slices.Clone(d.Peers)
	networkMu.Lock()
	defer networkMu.Unlock()
	disturbances = append(disturbances, &d)
	updateLinks()
	return func() {
		networkMu.Lock()
		defer networkMu.Unlock()
		disturbances = slices.DeleteFunc(disturbances, func(other *Disturbance) bool { return other == &d })
		updateLinks()
	}
}

func updateLinks() {
	for from := 1; from <= MaxMachines; from++ {
		for to := 1; to <= MaxMachines; to++ {
			passing, delay := 1.0, time.Duration(0)
			for _, d := range disturbances {
				if d.affects(from, to) {
					passing *= 1 - d.Loss
					delay += d.Delay
				}
			}
			theKernel.setLink(from, to, 1-passing, int64(delay))
		}
	}
}
