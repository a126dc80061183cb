package config

import (
	"context"
	"fmt"
	"slices"

	"conan.example/conan/internal/history"
)

// operations adds, to the calls on data, the optional kinds that the file asks for.
func (c *config) operations() []history.Kind {
	kinds := slices.Clone(c.protocol().operations())
	if len(c.Workload.Chores) > 0 && !slices.Contains(kinds, history.Chore) {
		kinds = append(kinds, history.Chore)
	}
	if c.Workload.LargeValues {
		kinds = append(kinds, history.Large)
	}
	return kinds
}

func (c *config) validateChores(known variables) error {
	for i, chore := range c.Workload.Chores {
		if err := chore.validate(c.doc, fmt.Sprint("workload.chores.", i), known); err != nil {
			return err
		}
	}
	return nil
}

// doChore makes the node's next chore. No error is a finding, since the file's rules are for calls on data.
func (c *client) doChore(ctx context.Context) history.Reply {
	chores := c.config.Workload.Chores
	if _, err := c.node.ask(ctx, chores[int(c.chores.Add(1))%len(chores)], nil); err != nil {
		return history.Reply{Outcome: history.Unknown, Error: err.Error()}
	}
	return history.Reply{Outcome: history.OK}
}
