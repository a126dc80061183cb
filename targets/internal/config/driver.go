package config

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"sync"
	"time"

	"conan.example/conan/internal/history"
	"conan.example/conan/internal/jsonlines"
	"conan.example/conan/internal/suggest"
	"conan.example/conan/internal/system"
	"conan.example/conan/internal/yamlfile"
)

const (
	driverVersion = "1"
	// Requests that ask about the node, and are no part of the history.
	statusKind  history.Kind = "status"
	replicaKind history.Kind = "replica"
	// conflict is the outcome of a cas that did not write, and cannot tell what the key held.
	conflict history.Outcome = "conflict"
)

type driver struct {
	Command    command     `yaml:"command" need:"" help:"Starts the driver of one node."`
	Operations []operation `yaml:"operations" need:"" help:"The requests that it serves."`
}

type operation history.Kind

func (operation) choices() []history.Kind {
	return append(slices.Clone(allKinds), history.Chore, statusKind, replicaKind)
}

func (o *operation) UnmarshalText(text []byte) error {
	kind, err := suggest.Choose("operation", string(text), o.choices())
	*o = operation(kind)
	return err
}

func (d *driver) serves(kind history.Kind) bool {
	return slices.Contains(d.Operations, operation(kind))
}

func (d *driver) operations() []history.Kind {
	return slices.DeleteFunc(append(slices.Clone(allKinds), history.Chore), func(kind history.Kind) bool { return !d.serves(kind) })
}

func (d *driver) validate(doc *yamlfile.Document, known variables) error {
	if len(d.Command) == 0 {
		return doc.Errorf("workload.driver", `the driver's command is missing; write it as a list, such as [python3, driver.py, "{{client}}"]`)
	}
	return cmp.Or(d.Command.check(known), d.Command.checkProgram(), checkOperations(doc, "workload.driver.operations", d.operations()))
}

type driverRequest struct {
	ID int `json:"id"`
	history.Call
	TimeoutMS int64 `json:"timeout_ms"`
}

type driverReply struct {
	ID       int             `json:"id"`
	Outcome  history.Outcome `json:"outcome"`
	Error    string          `json:"error"`
	Read     string          `json:"read"`
	Swapped  *bool           `json:"swapped"`
	Rows     json.RawMessage `json:"rows"`
	Leader   bool            `json:"leader"`
	Term     uint64          `json:"term"`
	Position uint64          `json:"position"`
	Data     json.RawMessage `json:"data"`
}

// lacks names what an ok reply to that kind of request must have and does not, or is empty.
func (r driverReply) lacks(kind history.Kind) string {
	switch {
	case r.Outcome != history.OK:
	case kind == history.CAS && r.Swapped == nil:
		return "swapped"
	case kind.ReadsAll() && r.Rows == nil:
		return "rows"
	case kind == replicaKind && r.Data == nil:
		return "data"
	}
	return ""
}

// A waiter is a request that has had no reply yet.
type waiter struct {
	kind   history.Kind
	answer chan driverReply
}

// A driverSession is a running driver. Replies may come in any order.
type driverSession struct {
	*driver
	program *jsonlines.Program
	// broken is closed, after problem is set, when the driver ends or breaks the protocol.
	broken  chan struct{}
	problem error

	mu      sync.Mutex
	lastID  int
	waiting map[int]waiter
}

func (d *driver) open(c *config, node *endpoint, cluster system.Cluster) (session, error) {
	process, err := c.start(driverCommand, node.scope(), cluster, "CONAN_DRIVER_VERSION="+driverVersion)
	if err != nil {
		return nil, fmt.Errorf("starting the driver: %w", err)
	}
	program := jsonlines.Talk(process, maxAnswerBytes)
	s := &driverSession{driver: d, program: program, broken: make(chan struct{}), waiting: map[int]waiter{}}
	go func() {
		if s.problem = s.listen(program.Replies); s.problem == nil {
			s.problem = fmt.Errorf("the driver %w", program.Err)
		}
		close(s.broken)
	}()
	return s, nil
}

func (s *driverSession) listen(replies <-chan []byte) error {
	for line := range replies {
		var reply driverReply
		if err := json.Unmarshal(line, &reply); err != nil {
			return fmt.Errorf("the driver printed %.200q, which is no reply (%w); its logs belong on standard error", line, err)
		}
		if reply.ID == 0 || !slices.Contains([]history.Outcome{history.OK, history.Failed, history.Unknown, conflict}, reply.Outcome) {
			return fmt.Errorf("the driver's reply %.200s needs the request's id, and an outcome of ok, failed, unknown or conflict", line)
		}
		s.mu.Lock()
		asked, waiting := s.waiting[reply.ID]
		delete(s.waiting, reply.ID)
		s.mu.Unlock()
		if field := reply.lacks(asked.kind); field != "" {
			return fmt.Errorf("the driver's reply to a %s needs %q: %.200s", asked.kind, field, line)
		}
		if waiting {
			asked.answer <- reply
		}
	}
	return nil
}

func (s *driverSession) ask(ctx context.Context, call history.Call) (driverReply, error) {
	if !s.serves(call.Kind) {
		return driverReply{}, errors.ErrUnsupported
	}
	deadline, ok := ctx.Deadline()
	if !ok {
		deadline = time.Now().Add(commandTimeout)
	}
	answer := make(chan driverReply, 1)
	s.mu.Lock()
	s.lastID++
	request := driverRequest{s.lastID, call, max(1, time.Until(deadline).Milliseconds())}
	s.waiting[request.ID] = waiter{call.Kind, answer}
	s.mu.Unlock()
	if err := s.program.Send(ctx, request); err != nil {
		return driverReply{}, unsentError{fmt.Errorf("the call ended before the driver could take it: %w", err)}
	}
	select {
	case reply := <-answer:
		if reply.Outcome == conflict {
			// That is no error of the system's, so the file's rules for errors do not judge it.
			return driverReply{Outcome: history.Failed}, errors.New(history.Conflict)
		}
		if reply.Outcome != history.OK {
			return reply, refusal{text: cmp.Or(reply.Error, "the driver gave no reason")}
		}
		return reply, nil
	case <-s.broken:
		return driverReply{}, s.problem
	case <-ctx.Done():
		return driverReply{}, fmt.Errorf("no reply from the driver: %w", ctx.Err())
	}
}

func (s *driverSession) call(ctx context.Context, call history.Call) (history.Reply, error) {
	answer, err := s.ask(ctx, call)
	reply := history.Reply{Outcome: answer.Outcome}
	switch {
	case err != nil:
	case call.Kind == history.Get:
		reply.Read = answer.Read
	case call.Kind.ReadsAll():
		reply.Read = words(string(answer.Rows))
	case call.Kind == history.CAS:
		reply.Swapped = *answer.Swapped
	}
	return reply, err
}

func (s *driverSession) status(ctx context.Context) (system.Status, error) {
	reply, err := s.ask(ctx, history.Call{Kind: statusKind})
	return system.Status{Leader: reply.Leader, Term: reply.Term}, err
}

func (s *driverSession) replica(ctx context.Context) (system.Replica, error) {
	reply, err := s.ask(ctx, history.Call{Kind: replicaKind})
	found := system.Replica{Position: reply.Position}
	if err == nil && json.Unmarshal(reply.Data, &found.Data) != nil {
		err = fmt.Errorf("the driver's \"data\" is no object of strings: %.200s", reply.Data)
	}
	return found, err
}

func (s *driverSession) Broken() error {
	select {
	case <-s.broken:
		return s.problem
	default:
		return nil
	}
}

func (s *driverSession) close() { s.program.Stop(0) }
