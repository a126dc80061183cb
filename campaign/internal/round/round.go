// Package round plays one round on any engine's machines: boot a cluster, run a sequence under the workload,
// heal, wait for recovery, and record what happened. It judges nothing. It is also compiled into a program of
// its own, so it imports only engine, inject, workload, fault and the light packages under internal.
package round

import (
	"context"
	"time"

	"conan.example/conan/campaign/fault"
	"conan.example/conan/campaign/internal/engine"
	"conan.example/conan/campaign/internal/inject"
	"conan.example/conan/campaign/internal/workload"
	"conan.example/conan/internal/record"
)

// The clients go on for this many election timeouts after the last fault, to meet what it left behind.
const tailTimeouts = 3

// Play returns the record of a round, without its logs. The input has the first stage of the sequence.
func Play(ctx context.Context, machines engine.Machines, target engine.Target, input engine.Input, later engine.Stages) *record.Round {
	started := time.Now()
	c, err := Start(ctx, machines, target, input, later.Needs())
	if err != nil {
		return &record.Round{Failure: err.Error(), Began: started, Duration: time.Since(started)}
	}
	defer c.Close()
	booted := c.Boot(ctx)
	atBoot := c.Monitor.Counts()
	if booted {
		c.test(ctx, atBoot, later)
	}
	played := *c.Stop()
	played.Caused, played.Duration = played.Counts.Since(atBoot), time.Since(started)
	return &played
}

// Inject runs the faults before a sequence's first trigger, and arms that.
func (c *Cluster) Inject(sequence fault.Sequence) {
	c.Record.Began = time.Now()
	if sequence.BeginsInBoot() {
		c.Injector.EndBoot(c.plan(sequence))
	} else {
		c.Injector.Start(c.plan(sequence), c)
	}
}

func (c *Cluster) plan(sequence fault.Sequence) inject.Plan {
	return inject.Plan{
		Sequence: sequence, Nodes: c.input.Nodes, Messages: c.target.Messages, Points: c.target.Points, Began: c.Record.Began,
		BlockingDelay: c.input.Profile == engine.PaperProfile, BurstLimit: 2 * c.input.Workload.Duration, Seed: c.input.Seed,
	}
}

func (c *Cluster) test(ctx context.Context, atBoot record.Counts, later engine.Stages) {
	r, election := &c.Record, c.input.Timing.Election
	c.input.Workload = c.input.Workload.Allowing(c.latency(ctx), election)
	if c.needs.Replace {
		c.input.Workload = c.input.Workload.WithoutMembers()
	}
	stopFollowing := c.followRoles(ctx)
	defer stopFollowing()
	c.Inject(c.input.Sequence)
	load := workload.Start(ctx, c.Clients, c.target.System.Operations, c.input.Workload, c.input.Seed, r.Began)
	c.awaitFaults(ctx, later)
	defer c.limitPatience().Stop()
	starved := c.WatchStarvation(c.patience)
	r.Fired, r.StepsReached = c.Injector.Heal()
	c.sleepUntil(ctx, c.Injector.HeldUntil())
	load.Stop()
	if c.awaitsSetup() {
		load.ExcuseErrors()
	}
	if c.guess.made.Load() {
		stopFollowing() // the recovery must do without those writes
	}
	r.Traffic = c.Monitor.Counts().Since(atBoot)

	if r.Unreplaced != "" {
		// Who the members are is not known, so nothing more can be asked of them.
		r.History, r.Recovery.Starved = load.History(), starved()
		return
	}
	c.securePower()
	c.restartCrashed()
	c.awaitRecovery(ctx)
	if !r.Recovery.Settled() && c.restartAfterDiskFailure() {
		c.awaitRecovery(ctx)
	}
	if r.Recovery.Stage() >= record.Serving {
		load.ReadAll(ctx, c.recoveryTime())
	}
	if r.History = load.History(); r.Recovery.Stage() == record.Healthy {
		complaint, err := c.AskOracle(ctx, r.History)
		r.Complaint, r.OracleError = complaint, errorText(err)
	}
}

// limitPatience gives a replacement twice the time of a recovery. A stall can outlast the healing, and then that time starts at its end.
func (c *Cluster) limitPatience() *time.Timer {
	limit := 2 * c.recoveryTime()
	return time.AfterFunc(limit, func() {
		c.sleepUntil(c.patience, c.Injector.HeldUntil().Add(limit))
		c.endPatience()
	})
}

// awaitFaults returns a while after the last fault. The load also runs for at least its duration, unless the sequence
// has an "at", which keeps a branch cheap.
func (c *Cluster) awaitFaults(ctx context.Context, later engine.Stages) {
	staged := make(chan struct{}, 1)
	later.Follow(c.Record.Began, func(stage fault.Sequence) {
		c.Injector.AddStage(stage)
		select {
		case staged <- struct{}{}:
		default:
		}
	})
	for end := c.Record.Began.Add(c.input.Workload.Duration); ; end = c.endOfTail() {
		var over <-chan time.Time
		if now := time.Now(); now.Before(end) {
			over = time.After(time.Until(end))
		} else if !later.Ahead() && len(staged) == 0 {
			c.Record.Healed = now.Sub(c.Record.Began)
			return
		}
		select {
		case <-over:
		case <-staged:
		case <-c.Exited():
			return
		case <-ctx.Done():
			return
		}
	}
}

// endOfTail is sooner for a branch whose last fault was long, since the election that the fault causes is over by its end.
func (c *Cluster) endOfTail() time.Time {
	tail, over := tailTimeouts*c.input.Timing.Election, c.Injector.BusyUntil()
	struck, isStaged := c.Injector.LastStruck()
	if !isStaged {
		return over.Add(tail)
	}
	return over.Add(max(tail/2, tail-over.Sub(struck)))
}

// sleepUntil reports false if the round was cut short.
func (c *Cluster) sleepUntil(ctx context.Context, end time.Time) bool {
	select {
	case <-time.After(time.Until(end)):
		return true
	case <-c.Exited():
	case <-ctx.Done():
	}
	return false
}
