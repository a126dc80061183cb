//go:build !conansim

package conan

import "time"

func yield() {}

func now() int64 { return time.Now().UnixNano() }
