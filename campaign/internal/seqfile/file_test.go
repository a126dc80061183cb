package seqfile

import (
	"os"
	"path/filepath"
	"testing"
	"time"

	"conan.example/conan/internal/system"
)

func FuzzSequenceFile(f *testing.F) {
	f.Add("version: 1\nsequence: []")
	f.Add(`version: 1
target: /my server
replace: [go.etcd.io/raft/v3=/raft]
points: points.yaml
nodes: 3
network: proxy
workload: {clients: 2, keys: 3}
knobs: {snapshots: often}
oracles: [timed-out-writes]
replays: {reproduced: 1, runs: 2}
signature: "inconsistency: replicas differ"
sequence:
  - trigger: {when: before, role: leader, op: send, message: MsgApp, nth: 3}
  - drop
  - partition: {node: self, with: [n2], duration: 1s}
`)
	dir := f.TempDir()
	read := func(t *testing.T, text string) (*File, error) {
		path := filepath.Join(dir, "sequence.yaml")
		if err := os.WriteFile(path, []byte(text), 0o600); err != nil {
			t.Fatal(err)
		}
		return Read(path)
	}
	f.Fuzz(func(t *testing.T, text string) {
		file, err := read(t, text)
		if err != nil {
			return
		}
		// Conan writes only files whose defaults it has filled in, and whose knobs the target has.
		file.Timing = system.Timing{Heartbeat: 20 * time.Millisecond, Election: 100 * time.Millisecond}
		file.Workload, file.Knobs = file.Workload.WithDefaults(file.Timing.Election), map[string]string{"snapshots": file.Knobs["snapshots"]}
		if file.Nodes == 0 {
			file.Nodes = 15
		}
		again, err := read(t, file.String())
		if err != nil || again.String() != file.String() {
			t.Fatalf("%v:\n%s\nbecame\n%v", err, file, again)
		}
	})
}
