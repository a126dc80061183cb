//go:build cgo

package network

import (
	"errors"
	"fmt"
	"net"
	"os"
	"strconv"
	"time"

	"github.com/vishvananda/netlink"
	"golang.org/x/sys/unix"
)

// The keeper is a copy of this program in a user namespace of its own. It builds a fabric, hands its
// parts to Conan, and then makes sockets for the clients until Conan hangs up.
//
// Each node's namespace has one veth to the hub, which is the clients' namespace and routes between
// the nodes. Neighbours are static, so there is no ARP to wait for after a partition.
const (
	keeperName = "conan-network"
	// The keeper's end of its socket to Conan.
	keeperSocket = 3
	hubNumber    = 254
	// The index of the veth inside every node's namespace. It must differ from that of the other
	// end, or the kernel takes up to a second to notice the carrier.
	nodeInterface = 1000
	relayBuffer   = 4 << 20
)

// hostIP is in the range reserved for benchmarks, so it hides no real host.
func hostIP(number int) net.IP { return net.IP{198, 18, 0, byte(number)} }

// The last byte of each hardware address is a node's number.
func nodeMAC(node int) net.HardwareAddr { return net.HardwareAddr{2, 0, 0, 0, 0, byte(node)} }
func hubMAC(node int) net.HardwareAddr  { return net.HardwareAddr{2, 0, 0, 0, 1, byte(node)} }

// detourMAC belongs to no interface, so the hub ignores a frame sent to it, and the relay takes it.
func detourMAC(to int) net.HardwareAddr { return net.HardwareAddr{2, 0, 0, 0, 2, byte(to)} }

// Here rather than in main, so that it also holds for tests and for programs that import Conan.
// Initialisers run on one locked thread, which is the one that changes namespaces.
func init() {
	if len(os.Args) != 3 || os.Args[0] != keeperName {
		return
	}
	if err := keep(os.Args[1], os.Args[2]); err != nil {
		fmt.Fprintln(os.Stderr, err)
		os.Exit(1)
	}
	os.Exit(0)
}

func keep(nodesText, retransmitText string) error {
	nodes, nodesErr := strconv.Atoi(nodesText)
	retransmit, retransmitErr := time.ParseDuration(retransmitText)
	if err := errors.Join(nodesErr, retransmitErr); err != nil {
		return err
	}
	hub, err := buildHub()
	if err != nil {
		return fmt.Errorf("building the clients' namespace: %w", err)
	}
	for node := 1; node <= nodes; node++ {
		if err := buildNode(hub, node, nodes, retransmit); err != nil {
			return fmt.Errorf("building a node's namespace: %w", err)
		}
	}
	for request := make([]byte, 1); ; {
		if n, _ := unix.Read(keeperSocket, request); n <= 0 {
			return nil
		}
		socket, err := unix.Socket(unix.AF_INET, unix.SOCK_STREAM|unix.SOCK_NONBLOCK, 0)
		if err == nil {
			err = errors.Join(handOver(socket, 0), unix.Close(socket))
		}
		if err != nil {
			return fmt.Errorf("making a client's socket: %w", err)
		}
	}
}

// handOver sends Conan a descriptor, with a number.
func handOver(fd, number int) error {
	return unix.Sendmsg(keeperSocket, []byte(strconv.Itoa(number)), unix.UnixRights(fd), nil, 0)
}

// newNamespace moves this thread to a new network namespace, with its loopback up.
func newNamespace() (namespace int, loopback netlink.Link, err error) {
	if err := unix.Unshare(unix.CLONE_NEWNET); err != nil {
		return 0, nil, os.NewSyscallError("unshare", err)
	}
	// A round must inherit neither busy ports nor round-trip times from the one before.
	if err := errors.Join(sysctl("ipv4/tcp_max_tw_buckets", "0"), sysctl("ipv4/tcp_no_metrics_save", "1")); err != nil {
		return 0, nil, err
	}
	_ = sysctl("ipv6/conf/default/disable_ipv6", "1") // fails on a kernel without IPv6
	if namespace, err = unix.Open("/proc/thread-self/ns/net", unix.O_RDONLY, 0); err != nil {
		return 0, nil, err
	}
	if loopback, err = netlink.LinkByName("lo"); err != nil {
		return 0, nil, err
	}
	return namespace, loopback, netlink.LinkSetUp(loopback)
}

func sysctl(name, value string) error { return os.WriteFile("/proc/sys/net/"+name, []byte(value), 0) }

func buildHub() (hub int, err error) {
	hub, loopback, err := newNamespace()
	if err != nil {
		return 0, err
	}
	if err := errors.Join(sysctl("ipv4/ip_forward", "1"), addAddress(loopback, hubNumber)); err != nil {
		return 0, err
	}
	frames, err := openRelaySocket()
	if err != nil {
		return 0, fmt.Errorf("opening a packet socket: %w", err)
	}
	return hub, errors.Join(handOver(hub, 0), handOver(frames, 0))
}

// openRelaySocket returns a socket that gets the frames sent to a detourMAC, and no others.
func openRelaySocket() (int, error) {
	socket, err := unix.Socket(unix.AF_PACKET, unix.SOCK_RAW|unix.SOCK_NONBLOCK, int(ipProtocol))
	if err != nil {
		return 0, err
	}
	const packetType = 0xfffff000 + 4 // SKF_AD_OFF + SKF_AD_PKTTYPE
	filter := []unix.SockFilter{
		{Code: unix.BPF_LD | unix.BPF_W | unix.BPF_ABS, K: packetType},
		{Code: unix.BPF_JMP | unix.BPF_JEQ | unix.BPF_K, K: unix.PACKET_OTHERHOST, Jf: 1},
		{Code: unix.BPF_RET | unix.BPF_K, K: maxFrameBytes},
		{Code: unix.BPF_RET | unix.BPF_K, K: 0},
	}
	return socket, errors.Join(
		unix.SetsockoptSockFprog(socket, unix.SOL_SOCKET, unix.SO_ATTACH_FILTER, &unix.SockFprog{Len: uint16(len(filter)), Filter: &filter[0]}),
		// A veth leaves checksums unfinished, and this header carries that fact along.
		unix.SetsockoptInt(socket, unix.SOL_PACKET, unix.PACKET_VNET_HDR, 1),
		unix.SetsockoptInt(socket, unix.SOL_SOCKET, unix.SO_RCVBUF, relayBuffer),
	)
}

// buildNode starts and ends in the hub.
func buildNode(hub, node, nodes int, retransmit time.Duration) error {
	namespace, _, err := newNamespace()
	if err != nil {
		return err
	}
	veth := &netlink.Veth{
		// With segmentation offload, one loss would take dozens of packets.
		LinkAttrs: netlink.LinkAttrs{Name: "eth0", Index: nodeInterface, HardwareAddr: nodeMAC(node), GSOMaxSegs: 1, TxQLen: -1},
		PeerName:  fmt.Sprint("n", node), PeerHardwareAddr: hubMAC(node), PeerNamespace: netlink.NsFd(hub), PeerTxQLen: -1,
	}
	if err := netlink.LinkAdd(veth); err != nil {
		return fmt.Errorf("adding a veth: %w", err)
	}
	err = errors.Join(addAddress(veth, node), netlink.LinkSetUp(veth), addNeighbour(veth, hubNumber, hubMAC(node)),
		netlink.RouteAdd(&netlink.Route{
			LinkIndex: nodeInterface, Scope: netlink.SCOPE_LINK, Dst: &net.IPNet{IP: hostIP(0), Mask: net.CIDRMask(24, 32)},
			RtoMin: max(1, int(retransmit.Milliseconds())), RtoMinLock: true,
		}))
	for peer := 1; peer <= nodes && err == nil; peer++ {
		if peer != node {
			err = addNeighbour(veth, peer, hubMAC(node))
		}
	}
	if err != nil {
		return err
	}
	routing, err := unix.Socket(unix.AF_NETLINK, unix.SOCK_RAW, unix.NETLINK_ROUTE)
	if err != nil {
		return err
	}

	if err := unix.Setns(hub, unix.CLONE_NEWNET); err != nil {
		return os.NewSyscallError("setns", err)
	}
	port, err := netlink.LinkByName(veth.PeerName)
	if err != nil {
		return err
	}
	err = errors.Join(netlink.LinkSetUp(port), addNeighbour(port, node, nodeMAC(node)), netlink.RouteAdd(&netlink.Route{
		LinkIndex: port.Attrs().Index, Scope: netlink.SCOPE_LINK, Dst: netlink.NewIPNet(hostIP(node)), Src: hostIP(hubNumber),
	}))
	if err != nil {
		return err
	}
	return errors.Join(handOver(namespace, port.Attrs().Index), handOver(routing, 0))
}

func addAddress(link netlink.Link, number int) error {
	return netlink.AddrAdd(link, &netlink.Addr{IPNet: netlink.NewIPNet(hostIP(number))})
}

func addNeighbour(link netlink.Link, number int, mac net.HardwareAddr) error {
	return netlink.NeighAdd(&netlink.Neigh{LinkIndex: link.Attrs().Index, State: netlink.NUD_PERMANENT, IP: hostIP(number), HardwareAddr: mac})
}
