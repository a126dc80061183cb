//go:build !linux

package network

import (
	"net"
	"os/exec"
	"slices"
	"strconv"
	"strings"
)

func loopbackHost() string { return "127.0.0.1" }

// ownerOf returns the index of the process that holds the far end of conn, or -1.
func ownerOf(conn net.Conn, pids []int) int {
	output, _ := exec.Command("lsof", "-nP", "-t", "-iTCP@"+conn.RemoteAddr().String()).Output()
	holders := strings.Fields(string(output))
	return slices.IndexFunc(pids, func(pid int) bool { return slices.Contains(holders, strconv.Itoa(pid)) })
}
