package round

import (
	"os"
	"testing"
	"testing/synctest"
	"time"

	"conan.example/conan/campaign/internal/engine"
	"conan.example/conan/campaign/internal/inject"
	"conan.example/conan/internal/monitor"
	"conan.example/conan/internal/record"
	"conan.example/conan/internal/system"
)

// lateMachines force orders that a real engine gives once in thousands of rounds, such as a process that has run and
// ended before the goroutine that started it runs again.
type lateMachines struct {
	engine.Machines
	dir string
	run func(log string) error
}

func (m lateMachines) Dir() string { return m.dir }

func (m lateMachines) Start(_ system.Node, _ system.Launch, log string) (engine.Process, error) {
	time.Sleep(time.Millisecond)
	defer time.Sleep(time.Millisecond)
	return endedProcess{}, m.run(log)
}

type endedProcess struct{ engine.Process }

func (endedProcess) Wait() *record.Exit { return &record.Exit{How: "exit status 1"} }

type brokenDisk struct {
	engine.Disk
	failed time.Time
}

func (d *brokenDisk) LastFailure() time.Time { return d.failed }

func TestWhichExitsAFailedDiskExcuses(t *testing.T) {
	const full = "open 1.tmp: no space left on device\n"
	for name, life := range map[string]struct {
		// A process meets a failed call as it starts, or not at all. It then lives on, prints its output, and is silent until it ends.
		meetsFailure     bool
		livesOn, silence time.Duration
		output           string
		excused          bool
	}{
		"at once":                           {meetsFailure: true, excused: true},
		"late, with the error":              {meetsFailure: true, livesOn: time.Minute, output: "FATAL " + full, excused: true},
		"late, in a panic with the error":   {meetsFailure: true, livesOn: time.Minute, output: "panic: " + full + "\ngoroutine 1\n", excused: true},
		"late, for another reason":          {meetsFailure: true, livesOn: time.Minute, output: "WARN " + full + "FATAL index out of order\n"},
		"late, long after the error":        {meetsFailure: true, output: "WARN " + full, silence: time.Minute},
		"when only an earlier process did":  {},
		"with an error that it did not get": {output: "FATAL " + full},
	} {
		t.Run(name, func(t *testing.T) {
			synctest.Test(t, func(t *testing.T) {
				device := &brokenDisk{failed: time.Now().Add(-time.Millisecond)}
				exit := exitOf(t, device, func(log string) error {
					if life.meetsFailure {
						device.failed = time.Now()
					}
					time.Sleep(life.livesOn)
					defer time.Sleep(life.silence)
					if err := os.WriteFile(log, []byte(life.output), 0o600); err != nil {
						return err
					}
					return os.Chtimes(log, time.Now(), time.Now())
				})
				if exit.BadDisk != life.excused {
					t.Errorf("BadDisk is %t in %+v", exit.BadDisk, exit)
				}
			})
		})
	}
}

// exitOf launches a node on a failing disk, and returns the record of its end.
func exitOf(t *testing.T, device engine.Disk, run func(log string) error) record.Exit {
	dir := t.TempDir()
	counts, err := monitor.New(dir, 1, 0)
	if err != nil {
		t.Fatal(err)
	}
	defer counts.Close()
	c := &Cluster{
		Machines: lateMachines{dir: dir, run: run}, Monitor: counts, Injector: inject.New(counts), exited: make(chan struct{}),
		input: engine.Input{Timing: system.Timing{Election: time.Second}},
		target: engine.Target{System: &system.System{
			Launch: func(system.Node, system.Cluster) (system.Launch, error) { return system.Launch{}, nil },
		}},
	}
	if err := c.launch(&node{Node: system.Node{Number: 1}, disk: disk{device: device, failing: 1}}); err != nil {
		t.Fatal(err)
	}
	c.watchers.Wait()
	return c.Record.Exits[0]
}
