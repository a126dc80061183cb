package campaign

import (
	"bufio"
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"sync"
	"syscall"
	"time"

	"conan.example/conan/campaign/fault"
	"conan.example/conan/campaign/fuzz"
	"conan.example/conan/internal/child"
	"conan.example/conan/internal/exit"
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
	name     string
	seed     int64
	process  *child.Process
	requests *os.File
	replies  *os.File
	lines    *bufio.Scanner
	stderr   io.Writer
	noticed  sync.Once
}

type strategyRequest struct {
	Version  int            `json:"version"`
	Type     string         `json:"type"`
	Seed     int64          `json:"seed"`
	Space    *fault.Space   `json:"space,omitempty"`
	Proposal *fuzz.Proposal `json:"proposal,omitempty"`
	Outcome  *fuzz.Outcome  `json:"outcome,omitempty"`
}

func startExternal(ctx context.Context, args []string, seed int64, stderr io.Writer) (*external, error) {
	e := &external{name: args[0], seed: seed, stderr: cmp.Or(stderr, io.Discard)}
	stdin, requests, err := os.Pipe()
	if err != nil {
		return nil, err
	}
	defer stdin.Close()
	replies, stdout, err := os.Pipe()
	if err != nil {
		return nil, errors.Join(err, requests.Close())
	}
	defer stdout.Close()
	cmd := exec.CommandContext(ctx, args[0], args[1:]...)
	cmd.Stdin, cmd.Stdout, cmd.Stderr = stdin, stdout, stderr
	if e.process, err = child.Start(cmd); err != nil {
		return nil, errors.Join(exit.Inputf("starting the strategy: %w", err), requests.Close(), replies.Close())
	}
	e.requests, e.replies, e.lines = requests, replies, bufio.NewScanner(replies)
	e.lines.Buffer(nil, maxReplyBytes)
	return e, nil
}

// stop gives the strategy a moment to notice the end of its input.
func (e *external) stop() {
	_ = e.requests.Close()
	select {
	case <-e.process.Done():
	case <-time.After(2 * time.Second):
		e.process.Signal(syscall.SIGKILL)
	}
	_ = e.replies.Close()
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
	deadline := time.Now().Add(strategyTimeout)
	err := errors.Join(e.requests.SetDeadline(deadline), e.replies.SetDeadline(deadline), json.NewEncoder(e.requests).Encode(request))
	if err != nil || !e.lines.Scan() {
		if err = cmp.Or(err, e.lines.Err()); err == nil || errors.Is(err, syscall.EPIPE) {
			err = errors.New("it has exited, or closed its input or output")
		}
		return fmt.Errorf("the strategy %s did not answer %q: %w", e.name, request.Type, err)
	}
	if err := json.Unmarshal(e.lines.Bytes(), reply); err != nil {
		return exit.Inputf("the strategy %s answered %q with %.200q: %w", e.name, request.Type, e.lines.Text(), err)
	}
	return nil
}
