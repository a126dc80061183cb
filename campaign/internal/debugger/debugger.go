// Package debugger runs a simulated round with Delve attached to one of its nodes. The cluster's clock stands still
// while that node is stopped, so the run is the same as without it. It imports trace, seqfile, lab, the simulated engine and the packages under internal.
package debugger

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"net"
	"slices"
	"strings"
	"time"

	"conan.example/conan/campaign/fault"
	"conan.example/conan/campaign/internal/engine"
	"conan.example/conan/campaign/internal/engine/simulated"
	"conan.example/conan/campaign/internal/lab"
	"conan.example/conan/campaign/internal/seqfile"
	"conan.example/conan/campaign/internal/trace"
	"conan.example/conan/internal/check"
	"conan.example/conan/internal/child"
	"conan.example/conan/internal/exit"
	"conan.example/conan/internal/progress"
	"conan.example/conan/internal/record"
	"conan.example/conan/internal/sim"
)

// Options describe a debugging session.
type Options struct {
	seqfile.Options
	// Node is "n2" or "2". Empty means the one at which the finding shows.
	Node string
	// At, if set, is the time of the workload before which nothing stops.
	At *time.Duration
	// Breaks are Delve's locations, each perhaps with " if CONDITION".
	Breaks []string
	// Listen, if set, is where an editor is to attach. Otherwise Delve's prompt gets Input and Output.
	Listen string
	Input  io.Reader
	Output io.Writer
	// Prompting is told when Delve's prompt takes the terminal, and when it has given it back.
	Prompting func(bool)
}

// A Summary is how the run went under the debugger.
type Summary struct {
	Node int `json:"node"`
	// Stops counts the node's processes in which the user was given control.
	Stops int `json:"stops"`
	// Exact says that the run had the digest that it has without a debugger.
	Exact      bool   `json:"exact"`
	Digest     string `json:"digest"`
	Reproduced bool   `json:"reproduced"`
	// Findings has the titles of what the run showed.
	Findings []string `json:"findings"`
}

// On another build, a finding may need another schedule than its own.
const maxSchedules = 30

// Run runs a sequence file once to see where it fails, and then again under the debugger.
func Run(ctx context.Context, o Options) (*Summary, error) {
	display := progress.New(o.Progress)
	defer display.Done()
	node, err := o.check()
	if err != nil {
		return nil, err
	}
	o.Engine, o.Debuggable = string(engine.Sim), true
	file, l, err := seqfile.Open(ctx, o.Options, display)
	if err != nil {
		return nil, err
	}
	if node > file.Nodes {
		return nil, exit.Inputf("--node: there is no n%d in a cluster of %d", node, file.Nodes)
	}
	plain, err := findRun(ctx, l, file, display)
	if err != nil {
		return nil, err
	}
	violation, _ := plain.Violation(file.Signature)
	s := &session{Options: o, ctx: ctx, display: display, modules: l.Build.Modules}
	if s.delve, err = installDelve(ctx, display); err != nil {
		return nil, err
	}
	if s.scratch, err = child.Scratch(); err != nil {
		return nil, err
	}
	defer func() { _ = child.RemoveScratch(s.scratch) }()
	from := s.aim(plain, violation, node)

	// The session ends the run if it cannot do as it was asked.
	ctx, s.abort = context.WithCancelCause(ctx)
	defer s.abort(nil)
	watched := l.Engine.(simulated.Engine)
	watched.Debugger = &sim.Debugger{Machine: s.node, From: from, Attach: s.attach}
	played := watched.Run(ctx, plain.Input)
	if played == nil {
		return nil, context.Cause(ctx)
	}
	result := l.Judge(plain.Input, played)
	summary := &Summary{Node: s.node, Stops: s.stops, Digest: played.Digest, Exact: played.Digest == plain.Digest, Reproduced: result.Shows(file.Signature), Findings: []string{}}
	for _, v := range result.Violations {
		summary.Findings = append(summary.Findings, v.Title)
	}
	switch {
	case s.stops == 0:
		return summary, fmt.Errorf("n%d never stopped: it did not get to a breakpoint, or had no process, from that time on", s.node)
	case result.Inconclusive != "" && len(result.Violations) == 0:
		return summary, errors.New("the run could not be judged: " + result.Inconclusive)
	}
	return summary, nil
}

// check returns the number of the node that was asked for, or 0. It tries the address now, and settles a port of 0.
func (o *Options) check() (node int, err error) {
	if node = cmp.Or(fault.Node(o.Node).Number(), fault.Node("n"+o.Node).Number()); node == 0 && o.Node != "" {
		return 0, exit.Inputf("--node takes a node such as n2, not %q", o.Node)
	}
	if o.Listen == "" {
		return node, nil
	}
	if strings.HasPrefix(o.Listen, ":") {
		o.Listen = "127.0.0.1" + o.Listen // whoever can reach Delve can run any code
	}
	listener, err := net.Listen("tcp", o.Listen)
	if err != nil {
		return 0, exit.Inputf("--listen: %w", err)
	}
	o.Listen = listener.Addr().String()
	return node, listener.Close()
}

// findRun returns the first run that shows the file's finding, or else the first of all.
func findRun(ctx context.Context, l *lab.Lab, file *seqfile.File, display *progress.Display) (first *lab.Result, err error) {
	input := file.Input
	input.KeepTrace = true
	for number, result := range l.Repeat(ctx, input, maxSchedules) {
		if result.Failure != "" && len(result.Violations) == 0 {
			return nil, errors.New(result.Failure)
		}
		if file.Signature == "" || result.Shows(file.Signature) {
			if number > 0 {
				display.Logf("On this build the finding needs another schedule than the file's, so times differ from those in its report")
			}
			return result, nil
		}
		first = cmp.Or(first, result)
	}
	if ctx.Err() == nil {
		display.Logf("The finding does not show on this build in %d runs; debugging the first of them", maxSchedules)
	}
	return first, ctx.Err()
}

// aim chooses the node if the user has not, and returns the time from which it is to be watched.
func (s *session) aim(plain *lab.Result, violation check.Violation, node int) (from time.Time) {
	failedNode, failedAt, located := trace.Of(plain).FailedAt(violation)
	ending, givesUp := exitOf(plain, violation, failedNode, failedAt)
	if givesUp {
		failedNode = ending.Node
	}
	if s.node = cmp.Or(node, failedNode); s.node == 0 && len(plain.Fired) > 0 {
		s.node = plain.Fired[0].Node
	}
	s.node = max(1, s.node)
	switch {
	case s.At != nil:
		s.stopAtOnce = len(s.Breaks) == 0
		return plain.Began.Add(*s.At)
	case len(s.Breaks) > 0:
		return time.Unix(0, 0)
	case located && s.node == failedNode && violation.IsReportedCrash():
		// Delve stops at a panic by itself.
		s.display.Logf("Running n%d to its crash at %.3fs; --at and --break stop it earlier", s.node, failedAt.Seconds())
		return plain.Began.Add(failedAt - plain.Timing.Election)
	case givesUp && s.node == failedNode:
		s.stopAtExit = true
		s.display.Logf("Running n%d to its exit at %.3fs; --at and --break stop it earlier", s.node, ending.At.Sub(plain.Began).Seconds())
		return shortlyBefore(plain, ending)
	}
	at, beginning := time.Duration(0), "the clients"
	if len(plain.Fired) > 0 {
		beginning = "the faults"
		at = slices.MinFunc(plain.Fired, func(a, b record.Fired) int { return cmp.Compare(a.Start, b.Start) }).Start
	}
	s.stopAtOnce = true
	s.display.Logf("Stopping n%d at %.3fs, where %s begin; --node, --at and --break choose another place", s.node, at.Seconds(), beginning)
	return plain.Began.Add(at - time.Millisecond)
}
