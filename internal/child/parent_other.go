//go:build !linux

package child

import "syscall"

// Only Linux has a parent-death signal. Elsewhere the janitor works alone.
func dieWithParent(*syscall.SysProcAttr) {}
