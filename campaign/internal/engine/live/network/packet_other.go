//go:build !linux || !cgo

package network

import (
	"errors"
	"time"
)

func probePackets() error { return errors.New("packet faults need Linux, and a build with cgo") }

func newPackets(int, time.Duration) (Network, error) { return nil, probePackets() }
