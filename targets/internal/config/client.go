package config

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"sync/atomic"
	"time"

	"github.com/tidwall/gjson"

	"conan.example/conan/internal/history"
	"conan.example/conan/internal/system"
	"conan.example/conan/internal/yamlfile"
)

// A protocol is a kind of workload.
type protocol interface {
	validate(*yamlfile.Document, variables) error
	operations() []history.Kind
	open(*config, *endpoint, system.Cluster) (session, error)
}

var allKinds = []history.Kind{history.Get, history.Put, history.Delete, history.CAS, history.Insert, history.List, history.Append, history.Records}

func checkOperations(doc *yamlfile.Document, path string, kinds []history.Kind) error {
	isLogAlone := len(kinds) > 0 && !slices.ContainsFunc(kinds, func(k history.Kind) bool { return k.IsPlain() && !k.OnLog() })
	if slices.Contains(kinds, history.Append) != slices.Contains(kinds, history.Records) {
		return doc.Errorf(path, "append and records go together: one adds to the log, and the other reads a node's copy of it")
	}
	if !slices.Contains(kinds, history.Put) && (!isLogAlone || !slices.Contains(kinds, history.Append)) {
		return doc.Errorf(path, "the workload needs put, which is how Conan sees that a node serves, unless it has only append and records")
	}
	if slices.Contains(kinds, history.Insert) != slices.Contains(kinds, history.List) {
		return doc.Errorf(path, "insert and list go together: one adds rows, and the other shows what became of them")
	}
	return nil
}

// A session makes a protocol's calls of one node. It may also be an inspector.
type session interface {
	// call leaves the reply's outcome to its caller, unless it knows better than the file's rules.
	call(context.Context, history.Call) (history.Reply, error)
}

type inspector interface {
	status(context.Context) (system.Status, error)
	replica(context.Context) (system.Replica, error)
	close()
}

func (c *config) protocols() (given []protocol) {
	if c.Workload.HTTP != nil {
		given = append(given, c.Workload.HTTP)
	}
	if c.Workload.SQL != nil {
		given = append(given, c.Workload.SQL)
	}
	if c.Workload.Driver != nil {
		given = append(given, c.Workload.Driver)
	}
	return given
}

func (c *config) protocol() protocol { return c.protocols()[0] }

// A client is a session, with the file's rules for errors and its requests for status and replica.
type client struct {
	config   *config
	node     *endpoint
	session  session
	election time.Duration
	// chores counts those made, from the node's number, so that nodes start with different ones.
	chores atomic.Int64
}

func (c *config) connect(n system.Node, cluster system.Cluster) (system.Client, error) {
	node := c.endpoint(n, cluster)
	session, err := c.protocol().open(c, node, cluster)
	made := &client{config: c, node: node, session: session, election: cluster.Timing.Election}
	made.chores.Store(int64(n.Number))
	return made, err
}

func (c *client) Do(ctx context.Context, call history.Call) history.Reply {
	if call.Kind == history.Chore && len(c.config.Workload.Chores) > 0 {
		return c.doChore(ctx)
	}
	if call.Kind.OnRegister() {
		c.config.keys.LoadOrStore(call.Key, nil)
	}
	reply, err := c.session.call(ctx, call)
	if err == nil {
		reply.Outcome = history.OK
		return reply
	}
	rules := c.config.Errors
	_, unsent := errors.AsType[unsentError](err)
	_, answered := errors.AsType[refusal](err)
	_, damaged := errors.AsType[damageError](err)
	// Whether a write may have happened is one question, and whether its error is a finding is another.
	listedAsFailed := (answered || damaged) && rules.Failed.match(err.Error())
	failed := reply.Outcome == history.Failed || unsent || listedAsFailed
	reads := call.Kind.Reads()
	listed := listedAsFailed || rules.Expected.match(err.Error()) || reads && rules.Reads.match(err.Error())
	suspect := damaged || answered && len(rules.Expected) > 0 && call.Kind != history.Chore
	reply = history.Reply{Outcome: history.Unknown, Error: err.Error(), Unexpected: suspect && !listed}
	if failed || reads {
		reply.Outcome = history.Failed
	}
	return reply
}

type status struct {
	request
	Role   template `yaml:"role" need:"" help:"Where the JSON answer has the node's role."`
	Leader template `yaml:"leader" help:"The role of a leader. Default: leader, StateLeader or true, in any letter case."`
	Term   template `yaml:"term" help:"Where the JSON answer has the node's term."`
}

func (c *client) Status(ctx context.Context) (system.Status, error) {
	wanted := c.config.Status
	if own, ok := c.session.(inspector); wanted == nil && ok {
		return own.status(ctx)
	} else if wanted == nil {
		return system.Status{}, errors.ErrUnsupported
	}
	body, err := c.node.ask(ctx, wanted.request, nil)
	if err != nil {
		return system.Status{}, err
	}
	role, err := neededField(body, wanted.Role.fill(c.node.scope()))
	if err != nil {
		return system.Status{}, err
	}
	word := strings.ToLower(role.String())
	leads := word == "leader" || word == "stateleader" || word == "true"
	if wanted.Leader.text != "" {
		leads = strings.EqualFold(word, wanted.Leader.fill(c.node.scope()))
	}
	term, err := numberField(body, wanted.Term.fill(c.node.scope()))
	return system.Status{Leader: leads, Term: term}, err
}

type replica struct {
	read
	Position template `yaml:"position" help:"Where the JSON answer has the log index that the data was read at. The two must be read together."`
}

func (r *replica) byKey() bool { return r.uses("key") || r.Value.uses("key") }

func (c *client) Replica(ctx context.Context) (system.Replica, error) {
	wanted := c.config.Replica
	if own, ok := c.session.(inspector); wanted == nil && ok {
		return own.replica(ctx)
	} else if wanted == nil {
		return system.Replica{}, errors.ErrUnsupported
	}
	found := system.Replica{Data: map[string]string{}}
	if wanted.byKey() {
		for key := range c.config.keys.Range {
			name := fmt.Sprint(key)
			value, err := wanted.value(ctx, c.node, variables{"key": name})
			if err != nil {
				return found, err
			}
			if value != "" {
				found.Data[name] = value
			}
		}
		return found, nil
	}
	body, err := c.node.ask(ctx, wanted.request, nil)
	if err != nil {
		return found, err
	}
	data, err := neededField(body, wanted.Value.fill(c.node.scope()))
	if err != nil {
		return found, err
	}
	if wanted.Value.text == "" && gjson.ValidBytes(body) {
		data = gjson.ParseBytes(body)
	}
	if !data.IsObject() {
		found.Data["everything"] = data.String()
	}
	for key, value := range data.Map() {
		found.Data[key] = value.String()
	}
	found.Position, err = numberField(body, wanted.Position.fill(c.node.scope()))
	return found, err
}

func (c *client) Broken() error {
	if own, ok := c.session.(system.Breakable); ok {
		return own.Broken()
	}
	return nil
}

func (c *client) Close() error {
	if own, ok := c.session.(inspector); ok {
		own.close()
	}
	c.node.close()
	return nil
}
