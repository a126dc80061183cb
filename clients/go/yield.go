//go:build !conansim

package conan

func yield() {}
