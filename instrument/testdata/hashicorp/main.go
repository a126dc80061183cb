// This program makes a cluster in one process send every type of message, on any version of the library.
package main

import (
	"fmt"
	"io"
	"log"
	"strings"
	"sync/atomic"
	"time"

	"github.com/hashicorp/raft"
)

type machine struct{ restored atomic.Bool }

func (m *machine) Apply(*raft.Log) any                 { return nil }
func (m *machine) Snapshot() (raft.FSMSnapshot, error) { return m, nil }
func (m *machine) Restore(io.ReadCloser) error         { m.restored.Store(true); return nil }
func (m *machine) Persist(sink raft.SnapshotSink) error {
	_, _ = sink.Write([]byte("state"))
	return sink.Close()
}
func (m *machine) Release() {}

// minimal has none of the optional interfaces.
type minimal struct{ raft.Transport }

type closing struct {
	*raft.InmemTransport
	closed atomic.Bool
}

func (c *closing) Close() error { c.closed.Store(true); return nil }

func start(id raft.ServerAddress, fsm raft.FSM, transport raft.Transport) *raft.Raft {
	config := raft.DefaultConfig()
	config.LocalID, config.LogOutput, config.TrailingLogs = raft.ServerID(id), io.Discard, 0
	config.HeartbeatTimeout, config.ElectionTimeout, config.LeaderLeaseTimeout = 200*time.Millisecond, 200*time.Millisecond, 200*time.Millisecond
	store := raft.NewInmemStore()
	node, err := raft.NewRaft(config, fsm, store, store, raft.NewInmemSnapshotStore(), transport)
	if err != nil {
		log.Fatal(err)
	}
	return node
}

func until(what string, done func() bool) {
	for deadline := time.Now().Add(time.Minute); !done(); time.Sleep(20 * time.Millisecond) {
		if time.Now().After(deadline) {
			log.Fatal("no ", what)
		}
	}
}

func main() {
	var transports []*raft.InmemTransport
	for _, address := range []raft.ServerAddress{"a", "b", "late"} {
		_, transport := raft.NewInmemTransport(address)
		for _, other := range transports {
			transport.Connect(other.LocalAddr(), other)
			other.Connect(address, transport)
		}
		transports = append(transports, transport)
	}
	watched, late := &closing{InmemTransport: transports[0]}, &machine{}
	nodes := []*raft.Raft{start("a", &machine{}, watched), start("b", &machine{}, transports[1]), start("late", late, minimal{transports[2]})}
	// The same members in another order make another first entry, which is no divergence.
	a, b := raft.Server{ID: "a", Address: "a"}, raft.Server{ID: "b", Address: "b"}
	nodes[0].BootstrapCluster(raft.Configuration{Servers: []raft.Server{a, b}})
	nodes[1].BootstrapCluster(raft.Configuration{Servers: []raft.Server{b, a}})

	onLeader := func(what string, do func(*raft.Raft) error) {
		until(what, func() bool {
			for _, node := range nodes {
				if node.State() == raft.Leader {
					return do(node) == nil
				}
			}
			return false
		})
	}
	onLeader("write", func(r *raft.Raft) error { return r.Apply([]byte("first"), 0).Error() })
	onLeader("transfer", func(r *raft.Raft) error { return r.LeadershipTransfer().Error() })
	onLeader("write", func(r *raft.Raft) error { return r.Apply([]byte("second"), 0).Error() })
	// A user's restore skips an index and empties the log, so the late node needs a snapshot.
	onLeader("restore", func(r *raft.Raft) error {
		return r.Restore(&raft.SnapshotMeta{Version: raft.SnapshotVersionMax, Size: 5}, strings.NewReader("state"), 0)
	})
	onLeader("join", func(r *raft.Raft) error { return r.AddVoter("late", "late", 0, 0).Error() })
	until("entry after the snapshot", func() bool {
		members := nodes[2].GetConfiguration()
		return late.restored.Load() && members.Error() == nil && len(members.Configuration().Servers) == 3
	})
	for _, node := range nodes {
		if err := node.Shutdown().Error(); err != nil {
			log.Fatal(err)
		}
	}
	fmt.Println("transport closed:", watched.closed.Load())
}
