package sim

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"sync"
	"syscall"
	"testing"
	"time"
)

// binaries is the folder of the programs built from testdata.
var binaries string

func TestMain(m *testing.M) {
	if dir := os.Getenv("SIM_TEST_HOST"); dir != "" {
		// This process is the host that TestNothingOutlivesAKilledHost kills.
		binaries = os.Getenv("SIM_TEST_BINARIES")
		_, err := Run(context.Background(), worldIn(dir, 1, "run world tick"))
		panic(err)
	}
	var err error
	if binaries, err = os.MkdirTemp("", "conan-sim-test-"); err != nil {
		panic(err)
	}
	defer os.RemoveAll(binaries)
	os.Setenv("CONAN_CACHE", filepath.Join(binaries, "cache"))
	m.Run()
}

func compile(name string) error {
	ctx := context.Background()
	build, err := Prepare(ctx, ".", nil)
	if err != nil {
		return err
	}
	args := slices.Concat([]string{"build", "-trimpath", "-ldflags=-w", "-o", filepath.Join(binaries, name)}, build.Flags(), []string{"./testdata/" + name})
	_, err = runGo(ctx, build.Go, ".", build.Env, args...)
	return err
}

var (
	compileWorld = sync.OnceValue(func() error { return compile("world") })
	compileWithC = sync.OnceValue(func() error { return compile("withc") })
)

func needC(t *testing.T) {
	t.Helper()
	if enabled, _ := runGo(t.Context(), "go", ".", nil, "env", "CGO_ENABLED"); string(enabled) != "1\n" {
		t.Skip("cgo is off")
	}
	if err := compileWithC(); err != nil {
		t.Fatal(err)
	}
}

func worldIn(dir string, seed uint64, scenario string) World {
	world := filepath.Join(binaries, "world")
	return World{
		Driver: world, Programs: map[string]string{"world": world, "withc": filepath.Join(binaries, "withc"), "plain": os.Args[0]},
		Seed: seed, Dir: dir, Input: []byte(scenario),
	}
}

func newWorld(t *testing.T, seed uint64, scenario string) World {
	t.Helper()
	if err := compileWorld(); err != nil {
		t.Fatal(err)
	}
	return worldIn(t.TempDir(), seed, scenario)
}

func run(t *testing.T, world World) *Result {
	t.Helper()
	result, err := Run(t.Context(), world)
	if err != nil {
		t.Fatalf("seed %d: %v", world.Seed, err)
	}
	return result
}

func expectSame(t *testing.T, a, b *Result) {
	t.Helper()
	others := strings.Split(string(b.Output), "\n")
	for i, line := range strings.Split(string(a.Output), "\n") {
		if i < len(others) && line != others[i] {
			t.Fatalf("the runs part at line %d:\n%s\n%s", i+1, line, others[i])
		}
	}
	if a.Digest != b.Digest || len(a.Output) != len(b.Output) {
		t.Fatalf("the runs have the digests %x and %x, and %d and %d bytes of output", a.Digest, b.Digest, len(a.Output), len(b.Output))
	}
}

func TestTheSeedDecidesTheRun(t *testing.T) {
	digests := map[uint64]bool{}
	for seed := range uint64(4) {
		first := run(t, newWorld(t, seed, "gossip gossip"))
		expectSame(t, first, run(t, newWorld(t, seed, "gossip gossip")))
		if digests[first.Digest] || first.Packets < 1000 {
			t.Errorf("seed %d repeats another's digest, or its %d packets are too few to tell", seed, first.Packets)
		}
		digests[first.Digest] = true
	}
}

func TestTheSeedDecidesTheOrderOfGoroutines(t *testing.T) {
	orders := map[string]bool{}
	for seed := range uint64(8) {
		order := string(run(t, newWorld(t, seed, "run world order")).Output)
		if orders[order] {
			t.Errorf("seed %d repeats another's order:\n%s", seed, order)
		}
		orders[order] = true
	}
}

func TestSurroundingsDoNotLeakIn(t *testing.T) {
	first := run(t, newWorld(t, 1, "gossip gossip"))

	moved := newWorld(t, 1, "gossip gossip")
	moved.Dir = filepath.Join(moved.Dir, strings.Repeat("a longer name ", 10))
	moved.Driver = filepath.Join(t.TempDir(), "another-name")
	moved.Programs["world"] = moved.Driver
	if err := errors.Join(os.Mkdir(moved.Dir, 0o755), os.Symlink(filepath.Join(binaries, "world"), moved.Driver)); err != nil {
		t.Fatal(err)
	}
	for name, value := range map[string]string{"TZ": "Asia/Tokyo", "GOMAXPROCS": "7", "GOGC": "5", "HOME": moved.Dir} {
		t.Setenv(name, value)
	}
	defer syscall.Umask(syscall.Umask(0o077))
	inherited, err := syscall.Dup(0)
	if err != nil {
		t.Fatal(err)
	}
	defer syscall.Close(inherited)
	expectSame(t, first, run(t, moved))

	moved.Dir, moved.Input = t.TempDir(), []byte("run world own-address")
	expectSame(t, run(t, newWorld(t, 1, string(moved.Input))), run(t, moved))
}

func TestLoggingDoesNotChangeTheRun(t *testing.T) {
	for seed := range uint64(30) {
		quiet, noisy := run(t, newWorld(t, seed, "gossip gossip")), run(t, newWorld(t, seed, "gossip noisy"))
		if quiet.Digest != noisy.Digest || len(noisy.Output) <= len(quiet.Output) {
			t.Errorf("seed %d: digests %x and %x, with %d and %d bytes of log", seed, quiet.Digest, noisy.Digest, len(quiet.Output), len(noisy.Output))
		}
	}
}

// The scenarios are in testdata/world, and check themselves.
func TestNetworkAndFaults(t *testing.T) {
	for _, scenario := range []string{
		"partition", "one-way", "loss", "delay", "give-up", "kill", "pause", "flow-control", "half-close", "last-words",
		"addresses", "calls-to-driver", "many-connections", "abandoned-dials", "terminate", "log-times", "restarts",
	} {
		t.Run(scenario, func(t *testing.T) { run(t, newWorld(t, 1, scenario)) })
	}
}

func TestDisksAndClocks(t *testing.T) {
	for _, scenario := range []string{
		"power-cuts", "unsynced world", "unsynced withc", "bad-disk", "slow-disk world", "slow-disk withc", "corrupt", "file-lock", "clock",
	} {
		t.Run(scenario, func(t *testing.T) {
			if strings.HasSuffix(scenario, "withc") {
				needC(t)
			}
			expectSame(t, run(t, newWorld(t, 1, scenario)), run(t, newWorld(t, 1, scenario)))
		})
	}
}

func TestHowNodesEnd(t *testing.T) {
	for _, c := range []struct{ node, exit, log string }{
		{"world panic", "exit status 2", "panic: on purpose"},
		{"world exit", "exit status 7", ""},
		{"world segfault", "exit status 2", "SIGSEGV"},
		{"world self-kill", "signal: killed", ""},
		{"world signal", "exit status 0", "got terminated"},
		{"world poll", "exit status 0", ""},
		{"world race", "exit status 0", ""},
		{"world timers", "exit status 0", ""},
		{"world interfaces", "exit status 0", "eth0 [10.0.0.1/24] <nil>\n"},
		{"world clocks", "exit status 0", ""},
		{"world file-times", "exit status 0", ""},
		{"withc work", "exit status 0", " /proc/self/fd/4/n1 1001\n"},
	} {
		t.Run(c.node, func(t *testing.T) {
			if strings.HasPrefix(c.node, "withc") {
				needC(t)
			}
			result := run(t, newWorld(t, 1, "run "+c.node))
			if exit, log, _ := strings.Cut(string(result.Output), "\n"); exit != c.exit || !strings.Contains(log, c.log) {
				t.Errorf("want %s and %q, got %s", c.exit, c.log, result.Output)
			}
			expectSame(t, result, run(t, newWorld(t, 1, "run "+c.node)))
		})
	}
}

func TestFilesOutsideTheWorldKeepTheirTimes(t *testing.T) {
	world, outside := newWorld(t, 1, "stat link"), t.TempDir()
	before, err := os.Stat(outside)
	if err := errors.Join(err, os.Symlink(outside, filepath.Join(world.Dir, "link"))); err != nil {
		t.Fatal(err)
	}
	run(t, world)
	if after, err := os.Stat(outside); err != nil || !after.ModTime().Equal(before.ModTime()) {
		t.Errorf("the folder changed from %v to %v, %v", before, after, err)
	}
}

func TestACrashInCIsAnExit(t *testing.T) {
	needC(t)
	if output := string(run(t, newWorld(t, 1, "run withc crash")).Output); !strings.HasPrefix(output, "exit status 2\nSIGSEGV") {
		t.Error(output)
	}
}

func TestRefusalsAreNamed(t *testing.T) {
	for _, c := range []struct {
		node string
		kind Kind
		says string
	}{
		{"world spin", Spin, "spun"},
		{"world spin-politely", Spin, "spun"},
		{"world toil", Busy, "too busy"},
		{"world block", Blocked, "real system call"},
		{"world child", Child, "/bin/true"},
		{"world udp", UDP, "UDP"},
		{"world dns", DNS, "peer.invalid"},
		{"world deadlock", Deadlock, "blocked"},
		{"withc thread", Thread, "thread"},
	} {
		t.Run(c.node, func(t *testing.T) {
			if strings.HasPrefix(c.node, "withc") {
				needC(t)
			}
			world := newWorld(t, 1, "run "+c.node)
			if c.kind == Spin || c.kind == Busy {
				world.SpinLimit = 300 * time.Millisecond
			}
			if c.kind == Blocked {
				world.BlockLimit = 500 * time.Millisecond
			}
			_, err := Run(t.Context(), world)
			refusal, ok := errors.AsType[*Refusal](err)
			if !ok || refusal.Kind != c.kind || !strings.Contains(err.Error(), "node n1 ") || !strings.Contains(err.Error(), c.says) {
				t.Errorf("want a refusal of kind %s that says %q, got %v", c.kind, c.says, err)
			}
		})
	}
}

func TestAWorldThatNeverEndsMeetsItsTimeLimit(t *testing.T) {
	world := newWorld(t, 1, "run world idle")
	world.TimeLimit = time.Hour
	_, err := Run(t.Context(), world)
	if refusal, ok := errors.AsType[*Refusal](err); !ok || refusal.Kind != Limit || !strings.Contains(err.Error(), "1h0m0s of virtual time") {
		t.Errorf("want a refusal for the time limit, got %v", err)
	}
}

func TestTheDriversFailureIsReported(t *testing.T) {
	for scenario, want := range map[string]string{
		"unknown":       "no scenario is named unknown",
		"run missing x": `no program named "missing"`,
		"run plain x":   "not built for the simulation",
	} {
		_, err := Run(t.Context(), newWorld(t, 1, scenario))
		if failure, ok := errors.AsType[*DriverError](err); !ok || !bytes.Contains(failure.Log, []byte(want)) {
			t.Errorf("%s: want a DriverError that says %q, got %v", scenario, want, err)
		}
	}
}

func await(t *testing.T, what string, done func() bool) {
	t.Helper()
	for deadline := time.Now().Add(2 * time.Minute); !done(); time.Sleep(10 * time.Millisecond) {
		if time.Now().After(deadline) {
			t.Fatal("gave up waiting for " + what)
		}
	}
}

func awaitTicking(t *testing.T, dir string) {
	t.Helper()
	await(t, "the node to start", func() bool {
		log, _ := os.ReadFile(filepath.Join(dir, "n1.log"))
		return len(log) > 0
	})
}

// processesIn returns the ids of the processes that work in one of these folders.
func processesIn(dirs ...string) (pids []int) {
	links, _ := filepath.Glob("/proc/[0-9]*/cwd")
	for _, link := range links {
		there, err := os.Stat(link)
		for _, dir := range dirs {
			if here, _ := os.Stat(dir); err == nil && here != nil && os.SameFile(here, there) {
				pid, _ := strconv.Atoi(filepath.Base(filepath.Dir(link)))
				pids = append(pids, pid)
			}
		}
	}
	return pids
}

func TestAKillFromOutsideIsAnExit(t *testing.T) {
	world := newWorld(t, 1, "run world tick")
	outcome := make(chan string, 1)
	go func() {
		if result, err := Run(t.Context(), world); err != nil {
			outcome <- err.Error()
		} else {
			outcome <- string(result.Output)
		}
	}()
	awaitTicking(t, world.Dir)
	for _, pid := range processesIn(filepath.Join(world.Dir, "n1")) {
		_ = syscall.Kill(pid, syscall.SIGKILL)
	}
	if got := <-outcome; got != "signal: killed\nticking\n" {
		t.Error(got)
	}
}

func TestCancellingEndsTheWorld(t *testing.T) {
	world := newWorld(t, 1, "run world tick")
	ctx, cancel := context.WithCancel(t.Context())
	defer cancel()
	outcome := make(chan error, 1)
	go func() {
		_, err := Run(ctx, world)
		outcome <- err
	}()
	awaitTicking(t, world.Dir)
	cancel()
	if err := <-outcome; !errors.Is(err, context.Canceled) {
		t.Error(err)
	}
	if left := processesIn(world.Dir, filepath.Join(world.Dir, "n1")); len(left) > 0 {
		t.Errorf("processes %v are left", left)
	}
}

func TestNothingOutlivesAKilledHost(t *testing.T) {
	dir := newWorld(t, 1, "").Dir
	host := exec.CommandContext(t.Context(), os.Args[0])
	host.Env = append(os.Environ(), "SIM_TEST_HOST="+dir, "SIM_TEST_BINARIES="+binaries)
	if err := host.Start(); err != nil {
		t.Fatal(err)
	}
	awaitTicking(t, dir)
	world := func() []int { return processesIn(dir, filepath.Join(dir, "n1")) }
	if len(world()) != 2 {
		t.Fatalf("want a driver and a node, found %v", world())
	}
	_ = host.Process.Kill()
	_ = host.Wait()
	await(t, fmt.Sprint("the end of ", world()), func() bool { return len(world()) == 0 })
}
