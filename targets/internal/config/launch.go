package config

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"

	"conan.example/conan/internal/system"
)

// isExtra reports whether t marks the place of the bootstrap, join and tuning arguments.
func (t template) isExtra() bool { return t.uses("extra") && placeholder.FindString(t.text) == t.text }

func (c *config) launch(n system.Node, cluster system.Cluster) (system.Launch, error) {
	var extra command
	switch {
	case n.Replacements > 0:
		extra = c.Replace.Start
	case n.Restarted:
	case n.Number == 1:
		extra = c.Node.Bootstrap
	default:
		extra = c.Node.Join
	}
	if !cluster.Untuned {
		extra = slices.Concat(extra, c.Node.Tuning)
	}
	line := slices.Concat(c.Node.Command, extra)
	if place := slices.IndexFunc(c.Node.Command, template.isExtra); place > 0 {
		line = slices.Concat(c.Node.Command[:place], extra, c.Node.Command[place+1:])
	}
	scope := c.variables(n, cluster)
	launch := system.Launch{Args: line.fill(scope)}
	launch.Args[0] = program(c.root, launch.Args[0])
	for name, value := range c.Node.Env {
		launch.Env = append(launch.Env, name+"="+value.fill(scope))
	}
	for name, text := range c.Node.Files {
		path := filepath.Join(n.Dir, name)
		launch.Written = append(launch.Written, filepath.Clean(name))
		if err := errors.Join(os.MkdirAll(filepath.Dir(path), 0o700), os.WriteFile(path, []byte(text.fill(scope)), 0o600)); err != nil {
			return launch, err
		}
	}
	return launch, nil
}

func (c *config) ready(ctx context.Context, n system.Node, cluster system.Cluster, log []byte) error {
	ready := c.Node.Ready
	if n.Number > 1 && !ready.Each {
		return nil
	}
	if line := ready.Log.compiled; line != nil && !line.Match(log) {
		return fmt.Errorf("its output does not match %q", line)
	}
	if ready.Path.text == "" {
		return nil
	}
	node := c.endpoint(n, cluster)
	defer node.close()
	if _, err := node.ask(ctx, request{Path: ready.Path}, nil); err != nil {
		return fmt.Errorf("asking for %s, as node.ready says: %w", ready.Path.text, err)
	}
	return nil
}
