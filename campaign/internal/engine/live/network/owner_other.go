//go:build !linux

package network

import (
	"net"
	"os"
	"os/exec"
	"slices"
	"strconv"
	"strings"
)

func loopbackHost() string { return "127.0.0.1" }

// holdersOf returns the ids of the processes that hold either end of conn.
func holdersOf(conn net.Conn) []string {
	output, _ := exec.Command("lsof", "-nP", "-t", "-iTCP@"+conn.RemoteAddr().String()).Output()
	return strings.Fields(string(output))
}

// isOpen reports whether another process still holds the far end of conn.
func isOpen(conn net.Conn) bool {
	return slices.ContainsFunc(holdersOf(conn), func(pid string) bool { return pid != strconv.Itoa(os.Getpid()) })
}

// ownerOf returns the index of the process that holds the far end of conn, or -1.
func ownerOf(conn net.Conn, pids []int) int {
	holders := holdersOf(conn)
	return slices.IndexFunc(pids, func(pid int) bool { return slices.Contains(holders, strconv.Itoa(pid)) })
}
