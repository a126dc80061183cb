// Kv is a small linearizable key-value server on hashicorp/raft. It knows nothing of Conan, and
// imports nothing of Conan's: conan.yaml, beside it, is all that a campaign needs.
package main

import (
	"errors"
	"flag"
	"fmt"
	"log"
	"net"
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"time"

	"github.com/hashicorp/raft"
	raftboltdb "github.com/hashicorp/raft-boltdb/v2"
)

const (
	keptSnapshots   = 2
	idleConnections = 3
)

// A member is one node of the cluster, as the others reach it.
type member struct{ id, raft, http string }

type settings struct {
	id, dir, raft, http string
	members             []member
	election            time.Duration
	snapshotEvery       uint64
	trailingLogs        uint64
	maxAppend           int
	maxPending          uint
	join                bool
	pipeline, preVote   bool
}

func main() {
	var s settings
	flag.StringVar(&s.id, "id", "", "this node's name among the members")
	flag.StringVar(&s.dir, "dir", "data", "the folder for the log and the snapshots")
	flag.StringVar(&s.raft, "raft", "", "the address to listen on for Raft")
	flag.StringVar(&s.http, "http", "", "the address to listen on for clients")
	flag.Func("members", "every node, as ID=RAFT-ADDRESS=HTTP-ADDRESS,...", s.addMembers)
	flag.DurationVar(&s.election, "election", time.Second, "the election timeout")
	flag.Uint64Var(&s.snapshotEvery, "snapshot-every", 8192, "how many log entries make a snapshot due")
	flag.Uint64Var(&s.trailingLogs, "trailing-logs", 10240, "how many log entries outlive a snapshot")
	flag.IntVar(&s.maxAppend, "max-append", 64, "how many log entries one message may carry")
	flag.BoolVar(&s.pipeline, "pipeline", true, "send appends without waiting for the last one's answer")
	flag.BoolVar(&s.preVote, "pre-vote", true, "ask before starting an election, if the library can")
	flag.BoolVar(&s.join, "join", false, "wait for a leader to send the first configuration")
	flag.UintVar(&s.maxPending, "max-pending", 1024, "how many commands may wait to be committed")
	flag.Parse()

	data := newStore()
	node, err := startRaft(s, data)
	if err != nil {
		log.Fatal(err)
	}
	log.Fatal(http.ListenAndServe(s.http, newServer(node, data, s)))
}

func (s *settings) addMembers(list string) error {
	for _, entry := range strings.Split(list, ",") {
		parts := strings.Split(entry, "=")
		if len(parts) != 3 {
			return fmt.Errorf("%q is not ID=RAFT-ADDRESS=HTTP-ADDRESS", entry)
		}
		s.members = append(s.members, member{parts[0], parts[1], parts[2]})
	}
	return nil
}

func startRaft(s settings, data *store) (*raft.Raft, error) {
	var cluster raft.Configuration
	var self string
	for _, m := range s.members {
		cluster.Servers = append(cluster.Servers, raft.Server{ID: raft.ServerID(m.id), Address: raft.ServerAddress(m.raft)})
		if m.id == s.id {
			self = m.raft
		}
	}
	if self == "" {
		return nil, fmt.Errorf("-id %q is not in -members", s.id)
	}
	advertise, err := net.ResolveTCPAddr("tcp", self)
	if err != nil {
		return nil, err
	}
	tcp, err := raft.NewTCPTransport(s.raft, advertise, idleConnections, 10*s.election, os.Stderr)
	if err != nil {
		return nil, err
	}
	transport := limit(tcp, s)
	snapshots, err := raft.NewFileSnapshotStore(s.dir, keptSnapshots, os.Stderr)
	if err != nil {
		return nil, err
	}
	logs, err := raftboltdb.NewBoltStore(filepath.Join(s.dir, "raft.db"))
	if err != nil {
		return nil, err
	}

	config := raft.DefaultConfig()
	config.LocalID, config.LogLevel = raft.ServerID(s.id), "INFO"
	config.HeartbeatTimeout, config.ElectionTimeout, config.LeaderLeaseTimeout = s.election, s.election, s.election
	config.CommitTimeout = s.election / 5
	config.SnapshotInterval, config.SnapshotThreshold, config.TrailingLogs = s.election, s.snapshotEvery, s.trailingLogs
	config.MaxAppendEntries = s.maxAppend

	// A node without a configuration votes but does not stand, so one that has it leads first.
	if !s.join {
		err = raft.BootstrapCluster(config, logs, logs, snapshots, transport, cluster)
		if err != nil && !errors.Is(err, raft.ErrCantBootstrap) { // after a restart it is there already
			return nil, err
		}
	}
	return raft.NewRaft(config, data, logs, logs, snapshots, transport)
}

// limit turns features off by giving the library a transport that lacks them. Unlike the settings
// that do the same, this compiles on every release.
func limit(tcp *raft.NetworkTransport, s settings) raft.Transport {
	var transport raft.Transport = tcp
	if !s.pipeline {
		transport = unpipelined{tcp}
	}
	if !s.preVote {
		transport = struct{ raft.Transport }{transport}
	}
	return transport
}

type unpipelined struct{ *raft.NetworkTransport }

func (unpipelined) AppendEntriesPipeline(raft.ServerID, raft.ServerAddress) (raft.AppendPipeline, error) {
	return nil, raft.ErrPipelineReplicationNotSupported
}
