package config

import (
	"bytes"
	"context"
	"encoding/json"
	"fmt"
	"os/exec"
	"slices"
	"strings"
	"time"

	"conan.example/conan/internal/child"
	"conan.example/conan/internal/history"
	"conan.example/conan/internal/system"
)

const (
	commandTimeout = time.Minute
	// pipeDelay bounds the wait for a pipe that a command's own children keep open.
	pipeDelay = time.Second
)

// process prepares one of the user's commands. It runs in the file's folder, and can reach the nodes.
func (c *config) process(ctx context.Context, args []string, cluster system.Cluster) *exec.Cmd {
	args[0] = program(c.root, args[0])
	cmd := cluster.Command(ctx, args...)
	cmd.Dir, cmd.Env, cmd.WaitDelay = c.root, slices.Concat(child.Environment(), cmd.Env), pipeDelay
	return cmd
}

// run runs a command with n1's variables. Any exit code but 0 comes with an error.
func (c *config) run(ctx context.Context, line command, cluster system.Cluster, input []byte) (output string, code int, err error) {
	ctx, cancel := context.WithTimeout(ctx, commandTimeout)
	defer cancel()
	var stdout, stderr bytes.Buffer
	cmd := c.process(ctx, line.fill(c.variables(cluster.Nodes[0], cluster)), cluster)
	cmd.Stdin, cmd.Stdout, cmd.Stderr = bytes.NewReader(input), &stdout, &stderr
	process, err := child.Start(cmd)
	if err != nil {
		return "", -1, err
	}
	state := process.Wait()
	if ctx.Err() != nil {
		return "", -1, fmt.Errorf("%s did not end in time: %w", line[0].text, ctx.Err())
	}
	if !state.Success() {
		err = fmt.Errorf("%s ended with %s: %s", line[0].text, state, lastWords(stdout.String()+stderr.String()))
	}
	return strings.TrimSpace(stdout.String()), state.ExitCode(), err
}

func lastWords(output string) string {
	const most = 500
	return strings.TrimSpace(strings.ToValidUTF8(output[max(0, len(output)-most):], ""))
}

func (c *config) setup(ctx context.Context, cluster system.Cluster) error {
	if c.Workload.SQL != nil {
		ctx, cancel := context.WithTimeout(ctx, 20*cluster.Timing.Election)
		defer cancel()
		if err := c.createTables(ctx, cluster); err != nil {
			return err
		}
	}
	if len(c.Setup) == 0 {
		return nil
	}
	_, _, err := c.run(ctx, c.Setup, cluster, nil)
	return err
}

func (c *config) oracle(ctx context.Context, cluster system.Cluster, h history.History) (string, error) {
	var lines bytes.Buffer
	for _, operation := range h {
		if err := json.NewEncoder(&lines).Encode(operation); err != nil {
			return "", err
		}
	}
	output, code, err := c.run(ctx, c.Oracle, cluster, lines.Bytes())
	// A script that crashes exits with 1 too, but says so on standard error.
	if code == 1 && output != "" {
		return output, nil
	}
	return "", err
}
