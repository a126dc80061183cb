package search

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"io"
	"os/exec"
	"sync"
	"time"

	"conan.example/conan/campaign/fault"
	"conan.example/conan/campaign/fuzz"
	"conan.example/conan/internal/child"
	"conan.example/conan/internal/exit"
	"conan.example/conan/internal/jsonlines"
)

const (
	strategyProtocolVersion = 1
	// Generous, since a strategy may ask a model.
	strategyTimeout = 5 * time.Minute
	// A strategy that forgets to flush looks the same as one that thinks.
	strategyNotice = 15 * time.Second
	maxReplyBytes  = 1 << 20
)

// external is a strategy in another process. Each request is a line of JSON, and so is its reply.
type external struct {
	name    string
	seed    int64
	program *jsonlines.Program
	stderr  io.Writer
	noticed sync.Once
}

type strategyRequest struct {
	Version  int            `json:"version"`
	Type     string         `json:"type"`
	Seed     int64          `json:"seed"`
	Space    *fault.Space   `json:"space,omitempty"`
	Proposal *fuzz.Proposal `json:"proposal,omitempty"`
	Outcome  *fuzz.Outcome  `json:"outcome,omitempty"`
}

// External starts the strategy that a command runs.
func External(ctx context.Context, args []string, seed int64, stderr io.Writer) (_ fuzz.Strategy, stop func(), err error) {
	e := &external{name: args[0], seed: seed, stderr: cmp.Or(stderr, io.Discard)}
	cmd := exec.CommandContext(ctx, args[0], args[1:]...)
	cmd.Stderr = e.stderr
	process, err := child.StartPiped(cmd)
	if err != nil {
		return nil, nil, exit.Inputf("starting the strategy: %w", err)
	}
	e.program = jsonlines.Talk(process, maxReplyBytes)
	return e, func() { e.program.Stop(2 * time.Second) }, nil
}

func (e *external) Next(space fault.Space) (fuzz.Proposal, error) {
	var reply struct {
		Sequence *fault.Sequence `json:"sequence"`
		Operator string          `json:"operator"`
		Done     bool            `json:"done"`
	}
	switch err := e.ask(strategyRequest{Type: "next", Space: &space}, &reply); {
	case err != nil:
		return fuzz.Proposal{}, err
	case reply.Done:
		return fuzz.Proposal{}, fuzz.ErrExhausted
	case reply.Sequence == nil:
		return fuzz.Proposal{}, exit.Inputf("the strategy %s answered \"next\" with neither \"sequence\" nor \"done\"", e.name)
	}
	return fuzz.Proposal{Sequence: *reply.Sequence, Operator: reply.Operator}, nil
}

func (e *external) Report(proposal fuzz.Proposal, outcome fuzz.Outcome) (feedback fuzz.Feedback, err error) {
	err = e.ask(strategyRequest{Type: "report", Proposal: &proposal, Outcome: &outcome}, &feedback)
	return feedback, err
}

func (e *external) ask(request strategyRequest, reply any) error {
	request.Version, request.Seed = strategyProtocolVersion, e.seed
	notice := time.AfterFunc(strategyNotice, func() {
		e.noticed.Do(func() {
			_, _ = fmt.Fprintf(e.stderr, "Waiting up to %s for the strategy %s to answer %q. It must end each reply with a newline, and flush.\n", strategyTimeout, e.name, request.Type)
		})
	})
	defer notice.Stop()
	ctx, cancel := context.WithTimeout(context.Background(), strategyTimeout)
	defer cancel()
	_ = e.program.Send(ctx, request) // a timeout shows below
	select {
	case <-ctx.Done():
		return fmt.Errorf("the strategy %s did not answer %q within %s", e.name, request.Type, strategyTimeout)
	case line, open := <-e.program.Replies:
		if !open {
			return fmt.Errorf("the strategy %s did not answer %q: it %w", e.name, request.Type, e.program.Err)
		}
		if err := json.Unmarshal(line, reply); err != nil {
			return exit.Inputf("the strategy %s answered %q with %.200q: %w", e.name, request.Type, line, err)
		}
		return nil
	}
}
