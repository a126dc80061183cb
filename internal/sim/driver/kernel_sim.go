//go:build conansim

package driver

import "syscall"

func init() {
	theKernel = &kernel{
		admit: syscall.SimAdmit, reap: syscall.SimReap, pause: syscall.SimPause, terminate: syscall.SimTerminate,
		setLink: syscall.SimSetLink, digest: syscall.SimDigest,
	}
}
