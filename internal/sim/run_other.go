//go:build !(linux && amd64)

package sim

import (
	"context"
	"runtime"
)

// Run returns an *UnsupportedError on this platform.
func Run(context.Context, World) (*Result, error) {
	return nil, checkPlatform(runtime.GOOS, runtime.GOARCH)
}

// A Trunk has no branches on this platform.
type Trunk struct{}

// NewTrunk returns one that reaches nothing.
func NewTrunk(World, string) *Trunk { return nil }

// Reaches reports false.
func (*Trunk) Reaches([]Amendment) bool { return false }

// Branch returns ErrNoBranch.
func (*Trunk) Branch(context.Context, []Amendment) (*Result, error) { return nil, ErrNoBranch }

// Close does nothing.
func (*Trunk) Close() {}
