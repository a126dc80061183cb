package debugger

import (
	"context"
	"encoding/json"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"time"

	"golang.org/x/term"

	"conan.example/conan/internal/artifact"
	"conan.example/conan/internal/exit"
	"conan.example/conan/internal/progress"
)

// A session follows one node through its processes. A fault may kill and start it many times.
type session struct {
	Options
	ctx     context.Context
	abort   context.CancelCauseFunc
	display *progress.Display
	modules []artifact.SourceModule
	// delve is the program's path, and scratch a folder for its socket.
	delve, scratch string
	node           int
	// stopAtOnce says that the next process is to stop as soon as it is attached to.
	stopAtOnce bool
	// stopAtExit says that it is to stop as it exits.
	stopAtExit bool
	stops      int
}

// attach runs one process to its first stop, and hands it to the user. It reports whether the next is wanted too.
func (s *session) attach(pid int, release func()) (again bool) {
	address := "unix:" + filepath.Join(s.scratch, fmt.Sprint(pid))
	if s.Listen != "" {
		address = s.Listen
	}
	d, err := startDelve(s.ctx, s.delve, pid, address)
	if err != nil {
		s.abort(err)
		return false
	}
	defer d.close()
	for _, location := range s.Breaks {
		if err := d.setBreakpoint(location); err != nil {
			s.abort(exit.Inputf("--break %s: %w", location, err))
			return false
		}
	}
	if s.stopAtExit {
		if err := d.setBreakpoint(exitFunction); err != nil {
			s.abort(fmt.Errorf("setting a breakpoint at %s: %w", exitFunction, err))
			return false
		}
	}
	release()
	if !s.stopAtOnce {
		if stopped, err := d.runToStop(); err != nil {
			s.abort(err)
			return false
		} else if !stopped {
			return true
		}
	}
	if s.stopAtOnce {
		s.display.Logf("The node has stopped inside the simulator. To get to its own code, type \"break FILE:LINE\" and \"continue\", or list its \"goroutines\"")
	}
	if s.stopAtExit {
		s.display.Logf("The node is about to end. Type \"stack\" to see why")
	}
	s.stopAtOnce = false
	s.stops++
	if s.Listen != "" {
		s.announce(address)
		for d.isAttached() && s.ctx.Err() == nil {
			time.Sleep(200 * time.Millisecond)
		}
	} else if err := s.prompt(address); err != nil {
		s.abort(err)
	}
	// A user who leaves a process that still runs has seen enough, and so has one who has seen the crash.
	return d.hasExited() && len(s.Breaks) > 0
}

func (s *session) announce(address string) {
	type substitution struct {
		From string `json:"from"`
		To   string `json:"to"`
	}
	var paths []substitution
	for _, module := range s.modules {
		paths = append(paths, substitution{module.Dir, module.Prefix})
	}
	file := filepath.Join(s.scratch, "substitutePath.json")
	text, _ := json.MarshalIndent(paths, "", "  ")
	_ = os.WriteFile(file, text, 0o600) // the session works without it
	s.display.Logf("n%d is stopped, and the cluster waits for it. Delve listens at %s: attach your editor, or run \"%s connect %[2]s\".\n"+
		"An editor finds the source with the substitutePath in %[4]s", s.node, address, s.delve, file)
}

// prompt runs Delve's own terminal until the user leaves it.
func (s *session) prompt(address string) error {
	var commands strings.Builder
	for _, module := range s.modules {
		fmt.Fprintf(&commands, "config substitute-path %q %q\n", module.Prefix, module.Dir)
	}
	commands.WriteString("list\n")
	script := filepath.Join(s.scratch, "commands")
	if err := os.WriteFile(script, []byte(commands.String()), 0o600); err != nil {
		return err
	}
	s.display.Logf("n%d is stopped, and the cluster waits for it. \"continue\" goes on, and \"exit -c\" lets the run finish", s.node)
	cmd := exec.CommandContext(s.ctx, s.delve, "connect", address, "--init", script, "--allow-non-terminal-interactive")
	cmd.Stdin, cmd.Stdout, cmd.Stderr, cmd.WaitDelay = s.Input, s.Output, s.Output, time.Second
	if file, ok := s.Output.(*os.File); !ok || !term.IsTerminal(int(file.Fd())) {
		cmd.Env = append(cmd.Environ(), "TERM=dumb") // no colours
	}
	s.Prompting(true)
	defer s.Prompting(false)
	if err := cmd.Start(); err != nil {
		return fmt.Errorf("starting Delve's prompt: %w", err)
	}
	_ = cmd.Wait() // its exit code is that of the user's last command
	return nil
}
