package main

import (
	"path/filepath"
	"strings"
	"testing"
)

func TestFaultsOfMachines(t *testing.T) {
	t.Parallel()
	source := plantedSource(t)
	const (
		cutAll   = `[wait: {time: 500ms}, powerloss: {node: all}]`
		stop     = `[stop: {node: leader, down: 100ms}]`
		replace  = `[replace: {node: n2}]`
		breaking = `[wait: {time: 500ms}, diskerror: {node: n2, duration: 300ms}]`
		filling  = `[wait: {time: 500ms}, diskfull: {node: n2, duration: 300ms}]`
		jump     = `[clock: {node: n2, by: -1h}]`
		idle     = "[restart: {node: n2}]\nworkload: {mix: {get: 1}}"
	)
	for name, c := range map[string]struct {
		bugs, engine, sequence string
		code                   int
		says                   string
	}{
		"a power cut":                     {"", "sim", cutAll, 0, `"powerloss": 3`},
		"a power cut with no syncs":       {"no-sync", "sim", cutAll, 1, `Finding`},
		"kills with no syncs":             {"no-sync", "sim", `[wait: {time: 500ms}, restart: {node: n1}, restart: {node: n2}, restart: {node: n3}]`, 0, `"restart": 9`},
		"a power cut at a sync":           {"", "sim", `[trigger: {point: disk-sync, nth: 4}, powerloss: {node: self}]`, 0, `"powerloss": 3`},
		"a kill in the boot":              {"restart-crash", "sim", `[trigger: {point: disk-write, during: boot, node: n3, nth: 12}, restart: {node: self}]`, 1, `cannot restart`},
		"a kill in a recovery":            {"", "sim", `[restart: {node: n2}, trigger: {point: disk-write, during: recovery}, restart: {node: self}]`, 0, `"restart": 6`},
		"no recovery to kill in":          {"", "sim", `[pause: {node: n2, duration: 5ms}, trigger: {point: disk-write, during: recovery}, restart: {node: self}]`, 0, `"restart": 0`},
		"a stop on a broken disk":         {"exit-on-error", "sim", breaking, 0, `"diskerror": 3`},
		"a stop that a pause holds up":    {"exit-on-error unhurried", "sim", `[wait: {time: 500ms}, diskerror: {node: n2, duration: 100ms}, wait: {time: 150ms}, pause: {node: n2, duration: 3s}]`, 0, `"pause": 3`},
		"a stop long after a broken disk": {"late-exit", "sim", `[wait: {time: 500ms}, diskerror: {node: n2, duration: 100ms}, wait: {time: 3s}, pause: {node: n3, duration: 5ms}]`, 1, `giving up`},
		"read-only on a full disk":        {"read-only-on-error", "sim", filling, 0, `"diskfull": 3`},
		"a nil pointer on a full disk":    {"nil-on-error", "sim", filling, 1, `nil pointer`},
		"a slow disk":                     {"", "sim", `[slowdisk: {node: leader, time: 300ms, duration: 500ms}]`, 0, `"slowdisk": 3`},
		"a clock that jumps":              {"", "sim", jump, 0, `"clock": 3`},
		"a server that trusts its clock":  {"wall-clock", "sim", jump, 1, `time went back`},
		"a disk fault when live":          {"", "live", cutAll, 2, `powerloss needs the simulation engine`},
		"a stop":                          {"", "sim", stop, 0, `"stop": 3`},
		"a live stop":                     {"", "live", stop, 0, `"stop": 3`},
		"a stop that is ignored":          {"deaf", "sim", stop, 0, `"stop": 3`},
		"a broken disk in a shutdown":     {"deaf exit-on-error", "sim", `[stop: {node: n2}, stop: {node: n3}, diskerror: {node: n2, duration: 300ms}, diskerror: {node: n3, duration: 300ms}]`, 0, `"stop": 6`},
		"a crash in a shutdown":           {"shutdown", "sim", stop, 1, `cannot shut down`},
		"a crash in a live shutdown":      {"shutdown", "live", stop, 1, `cannot shut down`},
		"a replaced leader":               {"", "sim", `[replace: {node: leader}]`, 0, `"replace": 3`},
		"an empty successor":              {"successor", "sim", replace, 1, `a successor began with no data`},
		"a live, empty successor":         {"successor", "live", replace, 1, `a successor began with no data`},
		"a successor that cannot join":    {"no-join", "sim", replace, 1, `a member cannot be replaced`},
		"reads with no write":             {"", "sim", idle, 0, `"restart": 3`},
		"reads that need a write":         {"idle-reads", "sim", idle, 1, `reads fail until a write`},
		"a slow replica":                  {"slow-replica", "sim", "[restart: {node: n2}]\nworkload: {clients: 1, interval: 100ms}", 0, `"restart": 3`},
	} {
		t.Run(name, func(test *testing.T) {
			test.Parallel()
			t := trial{test, test.TempDir(), source}
			t.plant(c.bugs)
			file := write(test, t.path("sequence.yaml"), "version: 1\nsequence: "+c.sequence)
			args := []string{"replay", file, "--target", t.path("conan.yaml"), "--engine", c.engine, "--times", "3", "--out", t.path("out"), "--json"}
			t.conan(c.code, args, c.says)
			if c.bugs == "no-sync" && c.code == 1 {
				explanations, _ := filepath.Glob(t.path("out/findings/*/explanation.md"))
				if text := read(test, explanations[0]); !strings.Contains(text, "n1: in raft.db: ") {
					t.Errorf("the finding does not say what was lost:\n%s", text)
				}
			}
		})
	}
}

// Whatever the corrupt file causes is byzantine, so the campaign passes.
func TestOnlyAMinorityIsCorrupted(test *testing.T) {
	test.Parallel()
	t := trial{test, test.TempDir(), plantedSource(test)}
	t.plant("")
	t.conan(0, t.campaign("out", `[{"corrupt": {"node": "n2"}}, {"corrupt": {"node": "n3"}}]`, "--json"), `"corrupt": 1,`)
}

// A cluster's time to recover starts only once no fault holds anything back.
func TestAFaultThatOutlastsTheHealingIsNoFinding(t *testing.T) {
	t.Parallel()
	for name, c := range map[string]struct{ sequence, says string }{
		"a stalled successor":        {`[replace: {node: n2}, trigger: {point: commitAfterPreCommitHook, node: n2, nth: 2, count: 2}, stall: {time: 3m}]`, `"stall": 1`},
		"packets still on their way": {`[netdelay: {node: n2, time: 40s, duration: 2s}, netdelay: {node: n2, time: 40s, duration: 2s}]`, `"netdelay": 2`},
	} {
		t.Run(name, func(test *testing.T) {
			t := trial{T: test, dir: test.TempDir()}
			file := write(test, t.path("sequence.yaml"), "version: 1\nnodes: 3\nworkload: {interval: 2s}\nsequence: "+c.sequence)
			t.conan(0, []string{"replay", file, "--target", "etcd", "--engine", "sim", "--times", "1", "--out", t.path("out"), "--json"}, c.says)
		})
	}
}
