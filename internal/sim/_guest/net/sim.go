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

// simInterfaces returns the interface of that index, or both if it is 0.
func simInterfaces(index int) []Interface {
	_, ip := syscall.SimHost()
	all := []Interface{
		{Index: 1, MTU: 65536, Name: "lo", Flags: FlagUp | FlagRunning | FlagLoopback},
		{Index: 2, MTU: 1500, Name: "eth0", Flags: FlagUp | FlagRunning | FlagBroadcast, HardwareAddr: HardwareAddr{2, 0, ip[0], ip[1], ip[2], ip[3]}},
	}
	if index == 0 {
		return all
	}
	return all[min(index-1, len(all)):min(index, len(all))]
}

// simInterfaceAddrs returns the address of an interface, or of both if it is nil.
func simInterfaceAddrs(of *Interface) []Addr {
	_, ip := syscall.SimHost()
	all := []Addr{&IPNet{IPv4(127, 0, 0, 1), CIDRMask(8, 32)}, &IPNet{IPv4(ip[0], ip[1], ip[2], ip[3]), CIDRMask(24, 32)}}
	if of == nil {
		return all
	}
	return all[min(max(of.Index-1, 0), len(all)):min(max(of.Index, 0), len(all))]
}
