// Package round runs one round: boot a cluster, run a sequence under the workload, heal, wait for
// recovery, and judge. It imports system, fault, history, check and the other packages under live.
package round

import (
	"context"
	"errors"
	"slices"
	"sync"
	"time"

	"conan.example/conan/campaign/check"
	"conan.example/conan/campaign/fault"
	"conan.example/conan/internal/live/cluster"
	"conan.example/conan/internal/live/inject"
	"conan.example/conan/internal/live/monitor"
	"conan.example/conan/internal/live/workload"
)

// The clients go on for this many election timeouts after the last fault, to meet what it left behind.
const tailTimeouts = 3

// A Setup is what the rounds of a campaign share.
type Setup struct {
	cluster.Config
	Workload workload.Settings
	// BlockingDelay makes a delay block the thread, as in the paper.
	BlockingDelay bool
	// Oracles names the opt-in oracles to run beside the others.
	Oracles []string
	// Sought is the one signature that the caller looks for, if any. Once the log or the elections prove it,
	// the round does not wait for a recovery that may never come.
	Sought string
}

// TimedOutWrites is the opt-in oracle that objects when a write that returned an error took effect.
const TimedOutWrites = "timed-out-writes"

// Points returns the names that a trigger can give: each point's id, and then each marker.
func (s Setup) Points() []string {
	var names []string
	for _, point := range s.Build.Points {
		names = append(names, point.ID)
	}
	return append(names, s.Build.Markers...)
}

// Messages returns the types that the build's hook rule knows. It is empty, but not nil, without a rule.
func (s Setup) Messages() []fault.MessageType {
	messages := make([]fault.MessageType, len(s.Build.Messages))
	for i, message := range s.Build.Messages {
		messages[i] = fault.MessageType(message)
	}
	return messages
}

func (s Setup) contract() check.Contract {
	return check.Contract{
		Operations: s.System.Operations, Consistency: s.System.Consistency, TimedOutWrites: slices.Contains(s.Oracles, TimedOutWrites),
		FatalLogs: s.System.FatalLogs, ExpectedLogs: s.System.ExpectedLogs, AnyErrorExpected: s.System.AnyErrorExpected,
		HasOracle: s.System.Oracle != nil, HasRaceDetector: s.Build.HasRaceDetector(),
		HasHooks: s.Build.Library != "", HasGoHooks: s.Build.Library != "" && s.System.Recipe.Copy == nil,
	}
}

// Plan returns what the injector needs to run a sequence.
func (s Setup) Plan(sequence fault.Sequence, seed uint64) inject.Plan {
	return inject.Plan{
		Sequence: sequence, Nodes: s.Nodes, Messages: s.Messages(), Points: s.Points(),
		BlockingDelay: s.BlockingDelay, BurstLimit: 2 * s.Workload.Duration, Seed: seed,
	}
}

// A Result is the record of a round, with its verdict.
type Result struct {
	check.Round
	check.Verdict
	Setup    Setup
	Sequence fault.Sequence
	Seed     uint64
	// Start is when the workload began.
	Start        time.Time
	Duration     time.Duration
	Fired        []inject.Fired
	StepsReached int
	// Counts cover the whole round. Caused leaves out the boot, and Traffic the recovery too.
	Counts, Caused, Traffic monitor.Counts
}

// Byzantine reports whether a term was forged, which is outside Raft's fault model.
func (r *Result) Byzantine() bool {
	return slices.ContainsFunc(r.Fired, func(f inject.Fired) bool { return f.Kind == fault.Term })
}

// Run returns an error only if ctx ends. Any other trouble makes the round inconclusive.
func Run(ctx context.Context, setup Setup, sequence fault.Sequence, seed uint64) (*Result, error) {
	began := time.Now()
	result := &Result{Setup: setup, Sequence: sequence, Seed: seed, Start: began}
	err := result.record(ctx, setup)
	switch {
	case ctx.Err() != nil:
		return nil, ctx.Err()
	case err != nil:
		result.Inconclusive = err.Error()
	default:
		result.Verdict = check.Judge(result.Round)
	}
	result.Duration = time.Since(began)
	return result, nil
}

// Boot returns a cluster that serves, for a caller with a load of its own.
func Boot(ctx context.Context, config cluster.Config) (*cluster.Cluster, error) {
	c, err := cluster.Start(ctx, config)
	if err != nil {
		return nil, err
	}
	result := &Result{}
	if result.boot(ctx, c, config); result.Booted {
		return c, nil
	}
	defer c.Close()
	return nil, result.explain(ctx, c, config)
}

// AwaitService waits for a running cluster to be healthy. If it never is, it is stopped, and the
// error says why. Booted says that it has served before.
func AwaitService(ctx context.Context, c *cluster.Cluster, config cluster.Config, booted bool) error {
	result := &Result{Round: check.Round{Booted: booted, Recovery: awaitHealth(ctx, c, config)}}
	if result.Recovery.Stage() == check.Healthy {
		return nil
	}
	return result.explain(ctx, c, config)
}

// Conclude stops a cluster that has served, and judges it without any history.
func Conclude(ctx context.Context, c *cluster.Cluster, config cluster.Config) (check.Verdict, error) {
	result := &Result{Round: check.Round{Booted: true, Recovery: awaitHealth(ctx, c, config)}}
	err := result.collect(c, Setup{Config: config})
	return check.Judge(result.Round), err
}

func (r *Result) explain(ctx context.Context, c *cluster.Cluster, config cluster.Config) error {
	if err := errors.Join(ctx.Err(), r.collect(c, Setup{Config: config})); err != nil {
		return err
	}
	verdict := check.Judge(r.Round)
	if len(verdict.Violations) > 0 {
		return errors.New(verdict.Violations[0].Title + "\n" + verdict.Violations[0].Evidence)
	}
	return errors.New(verdict.Inconclusive)
}

func (r *Result) record(ctx context.Context, setup Setup) error {
	c, err := cluster.Start(ctx, setup.Config)
	if err != nil {
		return err
	}
	defer c.Close()
	if r.boot(ctx, c, setup.Config); !r.Booted {
		return r.collect(c, setup)
	}

	setup.Workload = setup.Workload.Allowing(latency(ctx, c, setup.Config, r.Recovery), setup.Timing.Election)
	atBoot := c.Monitor.Counts()
	r.Start = time.Now()
	c.Injector.Start(setup.Plan(r.Sequence, r.Seed), c)
	load := workload.Start(ctx, c.Clients, setup.System.Operations, setup.Workload, r.Seed, r.Start)
	awaitEnd(ctx, c, r.Start.Add(setup.Workload.Duration), tailTimeouts*setup.Timing.Election)
	r.Fired, r.StepsReached = c.Injector.Heal()
	sleepUntil(ctx, c, c.Injector.HeldUntil())
	load.Stop()
	r.Traffic = c.Monitor.Counts().Since(atBoot)

	c.RestartCrashed()
	recovering, stop := untilProven(ctx, c, setup)
	r.Recovery = awaitRecovery(recovering, c, setup.Config)
	r.Abandoned = recovering.Err() != nil
	if stop(); r.Recovery.Stage() >= check.Serving {
		load.ReadAll(ctx)
	}
	r.History = load.History()
	if r.Recovery.Stage() == check.Healthy {
		r.Complaint, err = c.AskOracle(ctx, r.History)
		r.OracleError = errorText(err)
	}
	err = r.collect(c, setup)
	r.Caused = r.Counts.Since(atBoot)
	return err
}

func (r *Result) boot(ctx context.Context, c *cluster.Cluster, config cluster.Config) {
	r.Recovery = awaitHealth(ctx, c, config)
	if r.Recovery.Stage() == check.Healthy && leadFromFirstNode(ctx, c, r.Recovery, config.Timing.Election) {
		r.Recovery = awaitHealth(ctx, c, config)
	}
	r.Booted = r.Recovery.Stage() == check.Healthy
}

// untilProven returns a context that ends once the monitor's records show the sought signature.
func untilProven(ctx context.Context, c *cluster.Cluster, setup Setup) (_ context.Context, stop func()) {
	ctx, cancel := context.WithCancel(ctx)
	var watching sync.WaitGroup
	watching.Go(func() {
		// A cluster that recovers as usual is judged in full.
		for setup.Sought != "" && sleepUntil(ctx, c, time.Now().Add(5*setup.Timing.Election)) {
			if slices.ContainsFunc(check.Safety(c.Monitor.Events()), func(v check.Violation) bool { return v.IsNamedBy(setup.Sought) }) {
				cancel()
			}
		}
	})
	return ctx, func() { cancel(); watching.Wait() }
}

func awaitEnd(ctx context.Context, c *cluster.Cluster, earliest time.Time, tail time.Duration) {
	for end := earliest; time.Now().Before(end) && sleepUntil(ctx, c, end); {
		end = c.Injector.BusyUntil().Add(tail)
	}
}

// sleepUntil reports false if the round was cut short.
func sleepUntil(ctx context.Context, c *cluster.Cluster, end time.Time) bool {
	select {
	case <-time.After(time.Until(end)):
		return true
	case <-c.Exited():
	case <-ctx.Done():
	}
	return false
}

func (r *Result) collect(c *cluster.Cluster, setup Setup) error {
	r.Contract, r.BrokenClient = setup.contract(), errorText(c.BrokenClient())
	r.Exits = c.Stop()
	r.Counts, r.Events, r.MachineTrouble = c.Monitor.Counts(), c.Monitor.Events(), c.MachineTrouble()
	for node := 1; node <= setup.Nodes; node++ {
		log, err := c.Log(node)
		if err != nil {
			return err
		}
		r.Logs = append(r.Logs, check.Abridge(log, r.FatalLogs))
	}
	return nil
}
