package config

import (
	"context"
	"encoding/json"
	"fmt"
	"io"
	"slices"
	"strings"
	"time"

	"conan.example/conan/internal/artifact"
	"conan.example/conan/internal/child"
	"conan.example/conan/internal/history"
	"conan.example/conan/internal/system"
)

const commandTimeout = time.Minute

// The names of the commands that run beside the nodes.
const driverCommand, setupCommand, oracleCommand = "driver", "setup command", "oracle command"

// commands returns those that the file has, by name.
func (c *config) commands() map[string]command {
	commands := map[string]command{}
	if c.Workload.Driver != nil {
		commands[driverCommand] = c.Workload.Driver.Command
	}
	if len(c.Setup) > 0 {
		commands[setupCommand] = c.Setup
	}
	if len(c.Oracle) > 0 {
		commands[oracleCommand] = c.Oracle
	}
	return commands
}

// goSources returns the package or the files of a command "go run ./PACKAGE ..." or "go run FILE.go ...", and else nothing.
func (c command) goSources() (sources []string) {
	if len(c) < 3 || c[0].text != "go" || c[1].text != "run" {
		return nil
	}
	for i, arg := range c[2:] {
		isFile, isFolder := strings.HasSuffix(arg.text, ".go"), strings.HasPrefix(arg.text, ".")
		if placeholder.MatchString(arg.text) || strings.HasPrefix(arg.text, "-") || !isFile && (i > 0 || !isFolder) {
			break
		}
		if sources = append(sources, arg.text); !isFile {
			break
		}
	}
	return sources
}

// helpers returns the commands that Conan builds itself.
func (c *config) helpers() map[string]artifact.Helper {
	helpers := map[string]artifact.Helper{}
	for name, line := range c.commands() {
		if sources := line.goSources(); sources != nil {
			helpers[name] = artifact.Helper{Module: artifact.Recipe{Dir: c.root}, Sources: sources}
		}
	}
	return helpers
}

// start starts one of the user's commands. It runs in the file's folder, and can reach the nodes.
func (c *config) start(name string, scope variables, cluster system.Cluster, env ...string) (*child.Piped, error) {
	line := c.commands()[name]
	args := line.fill(scope)
	if binary, built := cluster.Helpers[name]; built {
		args = slices.Concat([]string{binary}, args[2+len(line.goSources()):])
	} else {
		args[0] = program(c.root, args[0])
	}
	return cluster.StartCommand(system.Command{Args: args, Env: env, Dir: c.root})
}

// run runs a command with n1's variables. Any exit code but 0 comes with an error.
func (c *config) run(ctx context.Context, name string, cluster system.Cluster, input history.History) (output string, code int, err error) {
	ctx, cancel := context.WithTimeout(ctx, commandTimeout)
	defer cancel()
	process, err := c.start(name, c.variables(cluster.Nodes[0], cluster), cluster)
	if err != nil {
		return "", -1, err
	}
	defer process.Output.Close()
	defer context.AfterFunc(ctx, func() {
		process.Kill()
		process.Output.Close()
	})()
	go func() {
		defer process.Input.Close()
		// A command need not read its input.
		for lines, i := json.NewEncoder(process.Input), 0; i < len(input) && lines.Encode(input[i]) == nil; i++ {
		}
	}()
	go func() {
		// A daemon that the command has started may keep its output open.
		<-process.Done
		time.Sleep(time.Second)
		process.Output.Close()
	}()
	printed, _ := io.ReadAll(process.Output) // it fails only if it has been closed here
	ending := process.Ending()
	if ctx.Err() != nil {
		return "", -1, fmt.Errorf("the %s did not end in time: %w", name, ctx.Err())
	}
	if ending.Code != 0 {
		var lastWords child.Tail
		fmt.Fprint(&lastWords, string(printed), ending.LastErrors)
		err = fmt.Errorf("the %s ended with %s: %s", name, ending.How, lastWords)
	}
	return strings.TrimSpace(string(printed)), ending.Code, err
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
	_, _, err := c.run(ctx, setupCommand, cluster, nil)
	return err
}

func (c *config) oracle(ctx context.Context, cluster system.Cluster, h history.History) (string, error) {
	output, code, err := c.run(ctx, oracleCommand, cluster, h)
	// A script that crashes exits with 1 too, but says so on standard error.
	if code == 1 && output != "" {
		return output, nil
	}
	return "", err
}
