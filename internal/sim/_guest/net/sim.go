package net

import (
	"runtime"
	"syscall"
)

// simLookup resolves the names that every machine knows without DNS: localhost and its own.
func simLookup(host string) IP {
	if stringsEqualFold(host, "localhost") || stringsEqualFold(host, "localhost.") {
		return IPv4(127, 0, 0, 1)
	}
	name, ip := syscall.SimHost()
	if !stringsEqualFold(host, name) {
		runtime.SimRefuse("dns", "looked up the name "+host+" in DNS")
	}
	return IPv4(ip[0], ip[1], ip[2], ip[3])
}
