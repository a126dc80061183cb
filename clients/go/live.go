//go:build !conansim

package conan

func yield() {}

func clockError() int64 { return 0 }
