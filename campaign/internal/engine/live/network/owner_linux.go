package network

import (
	"fmt"
	"math/rand/v2"
	"net"
	"os"
	"path/filepath"
	"strconv"
	"strings"

	"github.com/vishvananda/netlink"
)

// loopbackHost gives a cluster an address of its own, so that its ports cannot clash with another
// cluster's, or with the source ports of outgoing connections.
func loopbackHost() string {
	return fmt.Sprintf("127.%d.%d.%d", 1+rand.IntN(254), rand.IntN(256), 1+rand.IntN(254))
}

// isOpen reports whether any process still holds the far end of conn.
func isOpen(conn net.Conn) bool {
	socket, err := netlink.SocketGet(conn.RemoteAddr(), conn.LocalAddr())
	return err == nil && socket.INode != 0
}

// ownerOf returns the index of the process that holds the far end of conn, itself or through a child, or -1.
func ownerOf(conn net.Conn, pids []int) int {
	socket, err := netlink.SocketGet(conn.RemoteAddr(), conn.LocalAddr())
	if err != nil || socket.INode == 0 {
		return -1
	}
	link := fmt.Sprintf("socket:[%d]", socket.INode)
	for _, holds := range []func(pid, link string) bool{processHolds, childHolds} {
		for i, pid := range pids {
			if holds(strconv.Itoa(pid), link) {
				return i
			}
		}
	}
	return -1
}

func processHolds(pid, link string) bool {
	dir := "/proc/" + pid + "/fd/"
	entries, _ := os.ReadDir(dir)
	for _, entry := range entries {
		if target, _ := os.Readlink(dir + entry.Name()); target == link {
			return true
		}
	}
	return false
}

func childHolds(pid, link string) bool {
	lists, _ := filepath.Glob("/proc/" + pid + "/task/*/children")
	for _, list := range lists {
		children, _ := os.ReadFile(list)
		for child := range strings.FieldsSeq(string(children)) {
			if processHolds(child, link) || childHolds(child, link) {
				return true
			}
		}
	}
	return false
}
