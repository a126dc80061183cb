package doctor

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"conan.example/conan/campaign/fault"
	"conan.example/conan/campaign/internal/engine"
	"conan.example/conan/campaign/internal/engine/live"
	"conan.example/conan/campaign/internal/lab"
	"conan.example/conan/campaign/internal/trace"
	"conan.example/conan/internal/check"
	"conan.example/conan/internal/history"
	"conan.example/conan/internal/results"
)

// An examination tries out one running cluster.
type examination struct {
	*live.Cluster
	ctx     context.Context
	lab     *lab.Lab
	input   engine.Input
	began   time.Time
	history history.History
	// leaderUnknown says that neither hooks nor requests tell who leads.
	leaderUnknown bool
	// violated says that an oracle objected to a cluster that did not serve.
	violated bool
}

// examine reports whether the cluster failed to boot in a way that a busy machine could explain.
func examine(ctx context.Context, d *Diagnosis, l *lab.Lab, input engine.Input) (slowBoot bool) {
	e := &examination{ctx: ctx, lab: l, input: input, began: time.Now()}
	defer func() {
		if e.Cluster != nil {
			e.Close()
		}
	}()
	if !d.note("boot", e.boot) {
		return !e.violated
	}
	if d.note("workload", e.workload) {
		d.note("replica", e.replica)
		if l.System.Oracle != nil {
			d.note("oracle", e.oracle)
		}
	}
	d.note("hooks", e.hooks)
	if input.Nodes >= 3 && !e.leaderUnknown && !d.note("partition", e.partition) {
		return false
	}
	if d.note("restart", e.restart) {
		d.note("oracles", func() (string, error) { return e.oracles(d) })
	}
	return false
}

// oracles ends the cluster, judges all that it did, and lists the checks that a campaign on it can make.
func (e *examination) oracles(d *Diagnosis) (string, error) {
	verdict := e.lab.Judge(e.input, e.Stop()).Verdict
	for _, made := range verdict.Checks {
		if made.Unavailable {
			d.ChecksOff = append(d.ChecksOff, results.Check{Name: made.Name, Why: made.Why})
		} else {
			d.Judged = append(d.Judged, made.Name)
		}
	}
	if len(verdict.Violations) > 0 {
		return "", limitedf("even this short run has a finding, which a campaign will report: %s", verdict.Violations[0].Title)
	}
	return "none objects to this short run", nil
}

func (e *examination) boot() (_ string, err error) {
	if e.Cluster, err = e.lab.Start(e.ctx, e.input); err != nil {
		return "", err
	}
	if err := e.recovers(false); err != nil {
		return "", err
	}
	ctx, cancel := context.WithTimeout(e.ctx, e.input.Timing.Election)
	defer cancel()
	if _, guessed, _ := e.Status(ctx, 1); guessed && !e.lab.System.LeaderOnly {
		e.leaderUnknown = true
		return "", limitedf("the cluster takes writes, but nothing tells Conan who leads, so a fault on the leader strikes n1; give conan.yaml a status request, or a hook rule with became")
	}
	return fmt.Sprintf("the cluster had a leader and took writes after %s", time.Since(e.began).Round(10*time.Millisecond)), nil
}

// recovers adds a hint, and the end of a log, to what a round would say.
func (e *examination) recovers(booted bool) error {
	if booted && e.AwaitHealth(e.ctx) || !booted && e.Boot(e.ctx) {
		return nil
	}
	err := cmp.Or(e.ctx.Err(), e.lab.WhyUnwell(e.Stop()))
	objection, violated := errors.AsType[lab.Objection](err)
	e.violated = violated
	if e.Record.BrokenClient != "" || len(e.Record.Exits) > 0 {
		return err
	}
	hint := "Nodes must listen at {{client}} and {{peer}}, and dial each other at {{advertise}}."
	switch problem := err.Error(); {
	case !booted && objection.Violation.Kind == check.TwoLeaders:
		hint = "Each node may have started a cluster of its own. Give all of them the same members, or let only n1 bootstrap and the others join it."
	case strings.Contains(problem, "a write failed: setup: "):
		hint = "No write was tried, because the setup failed. Check the setup command, or the paths of an sql workload."
	case strings.Contains(problem, "a write failed"):
		hint = `Check the workload's put. If only the leader takes writes, add "serves: leader" to the workload.`
	case strings.Contains(problem, "a read failed"):
		hint = "Check the workload's get."
	case strings.Contains(problem, "reading its data failed"):
		hint = "Check replica's path, value and position."
	case strings.Contains(problem, "same data"):
		hint = "Check that replica reads nothing that is particular to a node."
	default:
		if hint += "\nIf they do, check "; e.lab.RuleReportsRoles && e.lab.System.Recipe.Rule != nil {
			hint += "the rule's became, and any status request."
		} else {
			hint += "status: its path, role and leader."
		}
	}
	log, _ := e.Log(1)
	lines := strings.Split(strings.TrimSpace(string(log)), "\n")
	for _, line := range lines[max(0, len(lines)-5):] {
		if line != "" {
			hint += fmt.Sprintf("\nn1.log: %.200s", trace.Printable(line))
		}
	}
	return fmt.Errorf("%w\n%s", err, hint)
}

// eventually tries until it gets no error. A busy machine is no fault of the target's.
func (e *examination) eventually(try func(context.Context) error) error {
	election := e.input.Timing.Election
	for deadline := time.Now().Add(max(5*time.Second, 20*election)); ; time.Sleep(election / 2) {
		ctx, cancel := context.WithTimeout(e.ctx, max(time.Second, 3*election))
		err := try(ctx)
		_, final := errors.AsType[stale](err)
		if cancel(); err == nil || final || e.ctx.Err() != nil || time.Now().After(deadline) {
			return err
		}
	}
}

// leaderBut returns a node that leads, other than the one given, or 0.
func (e *examination) leaderBut(ctx context.Context, excluded int) int {
	for node := 1; node <= e.input.Nodes; node++ {
		if node == excluded {
			continue
		}
		if status, _, err := e.Status(ctx, node); err == nil && status.Leader {
			return node
		}
	}
	return 0
}

func (e *examination) hooks() (string, error) {
	build := e.lab.Build
	if build.Library == "" {
		return "", limitedf("no hook rule fits, so triggers match only points and, in the simulation, writes to other nodes")
	}
	counts, reached := e.Monitor.Counts(), 0
	for _, count := range counts.Points[:len(build.Points)] {
		reached += int(min(count, 1))
	}
	var silent []string
	fired := map[fault.Op]bool{}
	for number, site := range fault.Sites() {
		if slices.Max(counts.Messages[number][:]) > 0 {
			fired[site.Op] = true
		} else if site.Role != fault.Candidate && e.input.Nodes > 1 {
			silent = append(silent, fmt.Sprintf("%s %s %s", site.When, site.Role, site.Op))
		}
	}
	rule := e.lab.System.Recipe.Rule
	// A rule of the user's need not cover every trigger point. One that hooks only requests has no follower that sends.
	partial := rule != nil && len(fired) > 0 && fired[fault.Send] == (len(rule.Send) > 0) && fired[fault.Receive] == (len(rule.Receive) > 0)
	switch {
	case len(silent) > 0 && !partial:
		return "", fmt.Errorf("these hooks in %s never fired: %s\nnode.command must run {{binary}}, and any wrapper must pass the CONAN_ variables on", build.Library, strings.Join(silent, ", "))
	case len(e.Monitor.Roles()) == 0 && (rule == nil || len(rule.Became) > 0):
		return "", fmt.Errorf("the hooks in %s never reported a role; a rule's became must be at a place that every election passes", build.Library)
	case len(silent) > 0:
		return fmt.Sprintf("the hooks in %s fired; no message passed %s, which is fine if the rule hooks none there; %d of %d points were reached", build.Library, strings.Join(silent, ", "), reached, len(build.Points)), nil
	}
	return fmt.Sprintf("every trigger point in %s fired, and %d of %d points were reached", build.Library, reached, len(build.Points)), nil
}

func (e *examination) partition() (string, error) {
	var old, successor int
	find := func(leader *int, problem string) error {
		return e.eventually(func(ctx context.Context) error {
			if *leader = e.leaderBut(ctx, old); *leader == 0 {
				return errors.New(problem)
			}
			return nil
		})
	}
	if err := find(&old, "no node leads any more"); err != nil {
		return "", err
	}
	heal := e.Disturb(engine.Disturbance{Node: old, Loss: 1})
	began := time.Now()
	err := find(&successor, "no other node took over")
	took := time.Since(began)
	if heal(); err != nil {
		return "", limitedf("%w in %s while the leader n%d was cut off\nNetwork faults act only if nodes dial each other at {{advertise}}. "+
			"If they do, timing.election is shorter than the program's real timeout, or the program itself does not get over a partition", err, took.Round(time.Second), old)
	}
	return fmt.Sprintf("n%d took over %s after the leader n%d was cut off", successor, took.Round(10*time.Millisecond), old), e.recovers(true)
}

// restart tries both kinds of first start.
func (e *examination) restart() (string, error) {
	for node := 1; node <= min(2, e.input.Nodes); node++ {
		if start := e.Kill(node); start != nil {
			start()
		}
		if err := e.recovers(true); err != nil && len(e.Record.Exits) > 0 {
			return "", fmt.Errorf("after n%d was killed and started again: %w\nArguments for a first start only belong in node.bootstrap and node.join", node, err)
		} else if err != nil {
			return "", fmt.Errorf("after n%d was killed and started again: %w", node, err)
		}
	}
	return "nodes serve again after SIGKILL", nil
}
