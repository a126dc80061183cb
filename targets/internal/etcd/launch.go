package etcd

import (
	"fmt"
	"path/filepath"
	"strings"
	"time"

	"conan.example/conan/internal/system"
)

// The first values put snapshots and truncation of the log inside every round. etcd's own are among the others.
var knobs = map[string][]string{
	"snapshot-count":           {"20", "5", "100", "100000"},
	"snapshot-catchup-entries": {"10", "1", "100", "5000"},
	"pre-vote":                 {"true", "false"},
	"backend-batch-interval":   {"100ms", "5ms", "1s"},
	"backend-batch-limit":      {"10000", "1", "10"},
	"compaction-batch-limit":   {"1000", "2", "10"},
	"watch-progress-interval":  {"10m", "100ms"},
	// Waking idle threads is costly when many nodes share a few cores, but one thread hides most races.
	"gomaxprocs": {"1", "2"},
}

func launch(node system.Node, cluster system.Cluster) (system.Launch, error) {
	var members []string
	for _, member := range cluster.Nodes {
		members = append(members, member.Name+"=http://"+member.Advertise.String())
	}
	started := system.Launch{Args: []string{
		cluster.Binary,
		"--name=" + node.Name,
		"--data-dir=" + filepath.Join(node.Dir, "data"),
		"--listen-client-urls=http://" + node.Client.String(),
		"--advertise-client-urls=http://" + node.Client.String(),
		"--listen-peer-urls=http://" + node.Peer.String(),
		"--initial-advertise-peer-urls=http://" + node.Advertise.String(),
		"--initial-cluster=" + strings.Join(members, ","),
		fmt.Sprint("--heartbeat-interval=", cluster.Timing.Heartbeat.Milliseconds()),
		fmt.Sprint("--election-timeout=", cluster.Timing.Election.Milliseconds()),
		"--enable-grpc-gateway=false",
	}}
	if node.Replacements > 0 {
		started.Args = append(started.Args, "--initial-cluster-state=existing")
	}
	if cluster.Untuned {
		return started, nil
	}
	knob := cluster.Knobs
	for _, flag := range []string{"snapshot-count", "pre-vote", "backend-batch-interval", "backend-batch-limit"} {
		started.Args = append(started.Args, "--"+flag+"="+knob[flag])
	}
	// The strict check refuses a change of members until the node has known its peers for five seconds.
	started.Args = append(started.Args, "--strict-reconfig-check=false")
	// At the usual cost, checking one password would take a tenth of a round's processor time.
	started.Args = append(started.Args, "--bcrypt-cost=4")
	progress, err := time.ParseDuration(knob["watch-progress-interval"])
	started.Env = []string{
		"CONAN_SHORT_ROUNDS=1",
		fmt.Sprintf("CONAN_CONFIG=SnapshotCatchUpEntries=%s CompactionBatchLimit=%s WatchProgressNotifyInterval=%d",
			knob["snapshot-catchup-entries"], knob["compaction-batch-limit"], progress),
		"GOMAXPROCS=" + knob["gomaxprocs"],
		// A node lives for seconds, and collecting its small heap would take much of its processor time.
		"GOGC=400",
	}
	if cluster.Timing != stockTiming {
		started.Env = append(started.Env, "CONAN_SHORT_TIMERS=1")
	}
	return started, err
}
