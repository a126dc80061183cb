package main

import (
	"encoding/json"
	"errors"
	"io"
	"sync"

	"github.com/hashicorp/raft"
)

// A command is one entry in the log. A key that holds nothing has the empty value.
type command struct {
	Op     string `json:"op"` // get, put, delete or cas
	Key    string `json:"key"`
	Value  string `json:"value,omitempty"`
	Expect string `json:"expect,omitempty"`
}

// A result is what a command found.
type result struct {
	Value   string `json:"value"` // before the command
	Swapped bool   `json:"swapped"`
}

// state is all that a replica holds.
type state struct {
	Index uint64            `json:"index"` // of the last command applied
	Data  map[string]string `json:"data"`
}

// A store is the state machine that Raft replicates.
type store struct {
	mu    sync.Mutex
	state state
}

func newStore() *store { return &store{state: state{Data: map[string]string{}}} }

// Apply runs a committed command.
func (s *store) Apply(entry *raft.Log) any {
	var c command
	if err := json.Unmarshal(entry.Data, &c); err != nil {
		panic(err) // skipping it would leave this replica different from the others
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	s.state.Index = entry.Index
	found := result{Value: s.state.Data[c.Key]}
	found.Swapped = c.Op == "cas" && found.Value == c.Expect
	switch {
	case c.Op == "put" || found.Swapped:
		s.state.Data[c.Key] = c.Value
	case c.Op == "delete":
		delete(s.state.Data, c.Key)
	}
	return found
}

// local returns a copy of this replica, which may be behind the others.
func (s *store) local() state {
	s.mu.Lock()
	defer s.mu.Unlock()
	copied := state{Index: s.state.Index, Data: map[string]string{}}
	for key, value := range s.state.Data {
		copied.Data[key] = value
	}
	return copied
}

// Snapshot copies the state, because Raft saves it while later commands are applied.
func (s *store) Snapshot() (raft.FSMSnapshot, error) { return s.local(), nil }

// Restore replaces the state with a snapshot.
func (s *store) Restore(snapshot io.ReadCloser) error {
	var restored state
	if err := json.NewDecoder(snapshot).Decode(&restored); err != nil {
		return err
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	s.state = restored
	return nil
}

// Persist saves a snapshot.
func (s state) Persist(sink raft.SnapshotSink) error {
	if err := json.NewEncoder(sink).Encode(s); err != nil {
		return errors.Join(err, sink.Cancel())
	}
	return sink.Close()
}

// Release has nothing to free.
func (state) Release() {}
