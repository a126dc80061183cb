package debugger

import (
	"context"
	"errors"
	"fmt"
	"net"
	"net/rpc"
	"net/rpc/jsonrpc"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
	"time"

	"conan.example/conan/internal/cache"
	"conan.example/conan/internal/child"
	"conan.example/conan/internal/progress"
)

const delvePackage = "github.com/go-delve/delve/cmd/dlv@v1.28.0"

// installDelve builds a known release once. One on PATH may be too old for the user's Go, or for the flags used here.
func installDelve(ctx context.Context, display *progress.Display) (string, error) {
	dir, err := cache.Fill(ctx, "builds", cache.Key(delvePackage), display, func(dir string) error {
		display.Logf("Building Delve, the Go debugger; that takes a minute, once")
		cmd := exec.CommandContext(ctx, "go", "install", delvePackage)
		cmd.Dir, cmd.Env = dir, append(cmd.Environ(), "GOBIN="+dir, "GOFLAGS=", "GOWORK=off", "CGO_ENABLED=0")
		if output, err := cmd.CombinedOutput(); err != nil {
			return fmt.Errorf("building %s: %w\n%s", delvePackage, err, output)
		}
		return nil
	})
	return filepath.Join(dir, "dlv"), err
}

// A delve is a server that is attached to one process. Its calls are those of Delve's JSON-RPC API, version 2.
type delve struct {
	server *child.Piped
	client *rpc.Client
	// unwatch cancels the kill of the server at the end of the run's context.
	unwatch func() bool
}

// startDelve returns once the process is stopped.
func startDelve(ctx context.Context, program string, pid int, address string) (*delve, error) {
	server, err := child.StartPiped(exec.Command(program, "attach", strconv.Itoa(pid),
		"--headless", "--accept-multiclient", "--api-version=2", "--check-go-version=false", "--listen="+address))
	if err != nil {
		return nil, fmt.Errorf("starting Delve: %w", err)
	}
	network := "tcp"
	if path, ok := strings.CutPrefix(address, "unix:"); ok {
		network, address = "unix", path
	}
	for d := (&delve{server: server}); ; {
		if conn, err := net.Dial(network, address); err == nil {
			d.client = jsonrpc.NewClient(conn)
			d.unwatch = context.AfterFunc(ctx, server.Kill)
			if _, err := d.state(); err == nil {
				return d, nil
			}
			d.unwatch()
			d.client.Close()
		}
		select {
		case <-server.Done:
			server.Output.Close()
			return nil, fmt.Errorf("the debugger could not attach, which needs ptrace: %s", server.Ending().LastErrors)
		case <-ctx.Done():
			server.Kill()
		case <-time.After(20 * time.Millisecond):
		}
	}
}

type state struct {
	Exited, Running bool
}

type object = map[string]any

func (d *delve) call(method string, arguments object, reply any) error {
	return d.client.Call("RPCServer."+method, arguments, reply)
}

func (d *delve) state() (state, error) {
	var reply struct{ State state }
	err := d.call("State", object{"NonBlocking": true}, &reply)
	return reply.State, err
}

// isExit knows the error with which Delve answers once its process has ended.
func isExit(err error) bool {
	return err != nil && strings.Contains(err.Error(), "has exited with status")
}

func (d *delve) hasExited() bool {
	now, err := d.state()
	return now.Exited || isExit(err)
}

func (d *delve) isAttached() bool {
	now, err := d.state()
	return err == nil && !now.Exited
}

func (d *delve) setBreakpoint(spec string) error {
	location, condition, _ := strings.Cut(spec, " if ")
	var found struct {
		Locations []struct {
			PC  uint64
			PCs []uint64
		}
	}
	if err := d.call("FindLocation", object{"Scope": object{"GoroutineID": -1}, "Loc": strings.TrimSpace(location)}, &found); err != nil {
		return err
	}
	if len(found.Locations) == 0 {
		return errors.New("no code is there")
	}
	for _, at := range found.Locations {
		if err := d.call("CreateBreakpoint", object{"Breakpoint": object{"addr": at.PC, "addrs": at.PCs, "Cond": condition}}, new(object)); err != nil {
			return err
		}
	}
	return nil
}

// runToStop reports false if the process ends first.
func (d *delve) runToStop() (stopped bool, err error) {
	var reply struct{ State state }
	if err = d.call("Command", object{"name": "continue"}, &reply); isExit(err) {
		return false, nil
	} else if err != nil {
		return false, fmt.Errorf("running to a breakpoint: %w", err)
	}
	return !reply.State.Exited, nil
}

// close lets the process run on, without its breakpoints. The calls fail only if it, or the server, has ended already.
func (d *delve) close() {
	if now, err := d.state(); err == nil && now.Running {
		_ = d.call("Command", object{"name": "halt"}, new(object))
	}
	_ = d.call("Detach", object{"Kill": false}, new(object))
	d.unwatch()
	d.client.Close()
	d.server.Kill()
	<-d.server.Done
	d.server.Output.Close()
}
