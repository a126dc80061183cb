//go:build cgo

package network

import (
	"cmp"
	"encoding/binary"
	"errors"
	"fmt"
	"net"
	"os"
	"os/exec"
	"strconv"
	"strings"
	"sync"
	"syscall"
	"time"

	"github.com/vishvananda/netlink"
	"github.com/vishvananda/netlink/nl"
	"golang.org/x/sys/unix"

	"conan.example/conan/internal/child"
)

// A fabric is Conan's hold on the namespaces that a keeper built. Nothing names them but descriptors
// and the processes inside, so the kernel removes them when those are gone.
type fabric struct {
	// These three are indexed by node, and the hub is at 0.
	namespaces []*os.File
	routing    []*os.File // netlink sockets
	ports      []int      // the index of the hub's interface to the node
	frames     *os.File   // the relay's packet socket
	leases     int

	keeper     *child.Process
	complaints strings.Builder
	mu         sync.Mutex // pairs each request to the keeper with its answer
	conn       *net.UnixConn
}

type shape struct {
	nodes      int
	retransmit time.Duration
}

func newFabric(s shape) (*fabric, error) {
	f := &fabric{namespaces: make([]*os.File, s.nodes+1), routing: make([]*os.File, s.nodes+1), ports: make([]int, s.nodes+1)}
	if err := f.startKeeper(s); err != nil {
		return nil, err
	}
	var err error
	next := func() (file *os.File, number int) {
		if err == nil {
			file, number, err = f.receive()
		}
		return file, number
	}
	f.namespaces[0], _ = next()
	f.frames, _ = next()
	for node := 1; node <= s.nodes; node++ {
		f.namespaces[node], f.ports[node] = next()
		f.routing[node], _ = next()
	}
	if err != nil {
		f.destroy()
		return nil, err
	}
	return f, nil
}

func (f *fabric) startKeeper(s shape) error {
	pair, err := unix.Socketpair(unix.AF_UNIX, unix.SOCK_SEQPACKET|unix.SOCK_CLOEXEC, 0)
	if err != nil {
		return os.NewSyscallError("socketpair", err)
	}
	ours, theirs := os.NewFile(uintptr(pair[0]), "keeper"), os.NewFile(uintptr(pair[1]), "conan")
	defer ours.Close()
	defer theirs.Close()
	conn, err := net.FileConn(ours)
	if err != nil {
		return err
	}
	f.conn = conn.(*net.UnixConn)
	f.keeper, err = child.Start(&exec.Cmd{
		Path: ownBinary, Args: []string{keeperName, strconv.Itoa(s.nodes), s.retransmit.String()},
		Dir: "/", Env: child.Environment(), Stderr: &f.complaints, ExtraFiles: []*os.File{theirs},
		SysProcAttr: &syscall.SysProcAttr{
			Cloneflags:  unix.CLONE_NEWUSER,
			UidMappings: sameIDs("uid_map", os.Geteuid()), GidMappings: sameIDs("gid_map", os.Getegid()),
			GidMappingsEnableSetgroups: os.Geteuid() == 0,
			// A user other than root would lose these on exec.
			AmbientCaps: []uintptr{unix.CAP_SYS_ADMIN, unix.CAP_NET_ADMIN, unix.CAP_NET_RAW},
		},
	})
	if err != nil {
		_ = conn.Close()
	}
	if refusal, ok := errors.AsType[*os.PathError](err); ok && refusal.Path == ownBinary {
		if errors.Is(refusal, unix.ENOSPC) {
			return errors.New("creating a user namespace: the sysctl user.max_user_namespaces allows no more")
		}
		return fmt.Errorf("creating a user namespace: %w", refusal.Err)
	}
	return err
}

// sameIDs keeps a process the user that it was. Root gets every id, or it could no longer read other
// users' files, nor drop to one of them.
func sameIDs(file string, own int) []syscall.SysProcIDMap {
	table, err := os.ReadFile("/proc/self/" + file)
	if err != nil || os.Geteuid() != 0 {
		return []syscall.SysProcIDMap{{ContainerID: own, HostID: own, Size: 1}}
	}
	var ids []syscall.SysProcIDMap
	for line := range strings.Lines(string(table)) {
		var first, outside, size int
		if _, err := fmt.Sscan(line, &first, &outside, &size); err == nil {
			ids = append(ids, syscall.SysProcIDMap{ContainerID: first, HostID: first, Size: size})
		}
	}
	return ids
}

// receive returns what the keeper hands over next.
func (f *fabric) receive() (*os.File, int, error) {
	text, control := make([]byte, 16), make([]byte, unix.CmsgSpace(4))
	n, controlBytes, _, _, err := f.conn.ReadMsgUnix(text, control)
	if err != nil || n == 0 {
		_ = f.conn.Close()
		state := f.keeper.Wait()
		complaint, _, _ := strings.Cut(f.complaints.String(), "\n")
		return nil, 0, errors.New(cmp.Or(complaint, "the process that keeps the namespaces ended: "+state.String()))
	}
	messages, err := unix.ParseSocketControlMessage(control[:controlBytes])
	if err != nil || len(messages) == 0 {
		// The kernel leaves out a descriptor that it has no room for.
		return nil, 0, cmp.Or(err, error(unix.EMFILE))
	}
	fds, err := unix.ParseUnixRights(&messages[0])
	if err != nil {
		return nil, 0, err
	}
	number, _ := strconv.Atoi(string(text[:n]))
	return os.NewFile(uintptr(fds[0]), "network"), number, nil
}

// clientSocket returns a new TCP socket of the hub's.
func (f *fabric) clientSocket() (*os.File, error) {
	f.mu.Lock()
	defer f.mu.Unlock()
	_, _ = f.conn.Write([]byte{0}) // if it fails, receive tells why
	socket, _, err := f.receive()
	return socket, err
}

// steer sends a link's packets through the relay, or leaves them to the kernel.
func (f *fabric) steer(l link, detour bool) error {
	mac := hubMAC(l.from)
	if detour {
		mac = detourMAC(l.to)
	}
	// By hand, because a netlink.Handle cannot adopt a socket from another process.
	request := nl.NewNetlinkRequest(unix.RTM_NEWNEIGH, unix.NLM_F_REPLACE|unix.NLM_F_ACK)
	request.AddData(&netlink.Ndmsg{Family: unix.AF_INET, Index: nodeInterface, State: netlink.NUD_PERMANENT})
	request.AddData(nl.NewRtAttr(netlink.NDA_DST, hostIP(l.to)))
	request.AddData(nl.NewRtAttr(netlink.NDA_LLADDR, mac))
	if _, err := f.routing[l.from].Write(request.Serialize()); err != nil {
		return err
	}
	ack := make([]byte, 256)
	if _, err := f.routing[l.from].Read(ack); err != nil {
		return err
	}
	if code := int32(binary.NativeEndian.Uint32(ack[unix.NLMSG_HDRLEN:])); code != 0 {
		return unix.Errno(-code)
	}
	return nil
}

func (f *fabric) alive() bool {
	select {
	case <-f.keeper.Done():
		return false
	default:
		return true
	}
}

func (f *fabric) destroy() {
	_ = f.conn.Close()
	_ = f.frames.Close()
	for node := range f.namespaces {
		_, _ = f.namespaces[node].Close(), f.routing[node].Close()
	}
	f.keeper.Wait()
}

// Fabrics wait here between rounds, so that a round pays nothing for its network.
var idle = struct {
	sync.Mutex
	fabrics map[shape][]*fabric
}{fabrics: map[shape][]*fabric{}}

func leaseFabric(s shape) (*fabric, error) {
	for {
		idle.Lock()
		waiting := idle.fabrics[s]
		if len(waiting) == 0 {
			idle.Unlock()
			return newFabric(s)
		}
		f := waiting[0]
		idle.fabrics[s] = waiting[1:]
		idle.Unlock()
		if f.alive() {
			return f, nil
		}
		f.destroy()
	}
}

func returnFabric(s shape, f *fabric) {
	f.leases++
	idle.Lock()
	defer idle.Unlock()
	idle.fabrics[s] = append(idle.fabrics[s], f)
}
