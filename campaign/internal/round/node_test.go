package round

import (
	"testing"
	"testing/synctest"
	"time"

	"conan.example/conan/campaign/internal/engine"
	"conan.example/conan/campaign/internal/inject"
	"conan.example/conan/internal/monitor"
	"conan.example/conan/internal/record"
	"conan.example/conan/internal/system"
)

// lateMachines force an order that a real engine gives once in thousands of rounds: a process has run and
// ended before the goroutine that started it runs again.
type lateMachines struct {
	engine.Machines
	dir string
	run func()
}

func (m lateMachines) Dir() string { return m.dir }

func (m lateMachines) Start(system.Node, system.Launch, string) (engine.Process, error) {
	time.Sleep(time.Millisecond)
	m.run()
	time.Sleep(time.Millisecond)
	return endedProcess{}, nil
}

type endedProcess struct{ engine.Process }

func (endedProcess) Wait() *record.Exit { return &record.Exit{How: "exit status 1"} }

type brokenDisk struct {
	engine.Disk
	failed time.Time
}

func (d *brokenDisk) LastFailure() time.Time { return d.failed }

func TestDiskExcusesOnlyTheProcessThatItFailed(t *testing.T) {
	for name, failsAgain := range map[string]bool{"as it starts": true, "only before it starts": false} {
		t.Run(name, func(t *testing.T) {
			synctest.Test(t, func(t *testing.T) {
				dir, device := t.TempDir(), &brokenDisk{failed: time.Now().Add(-time.Millisecond)}
				counts, err := monitor.New(dir, 1, 0)
				if err != nil {
					t.Fatal(err)
				}
				defer counts.Close()
				c := &Cluster{
					Monitor: counts, Injector: inject.New(counts), exited: make(chan struct{}),
					input: engine.Input{Timing: system.Timing{Election: time.Second}},
					target: engine.Target{System: &system.System{
						Launch: func(system.Node, system.Cluster) (system.Launch, error) { return system.Launch{}, nil },
					}},
					Machines: lateMachines{dir: dir, run: func() {
						if failsAgain {
							device.failed = time.Now()
						}
					}},
				}
				if err := c.launch(&node{Node: system.Node{Number: 1}, disk: disk{device: device, failing: 1}}); err != nil {
					t.Fatal(err)
				}
				c.watchers.Wait()
				if exits := c.Record.Exits; len(exits) != 1 || exits[0].BadDisk != failsAgain {
					t.Errorf("the exits are %+v; want one with BadDisk %t", exits, failsAgain)
				}
			})
		})
	}
}
