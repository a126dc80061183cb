//go:build conansim

package conan

import "runtime"

// yield lets the simulation switch to another goroutine here.
func yield() { runtime.ConanYield() }
