// Package jsonlines talks to a program of the user's that reads a request from each line of its input, and
// writes a reply on each line of its output. It imports child.
package jsonlines

import (
	"bufio"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"slices"
	"strings"
	"syscall"
	"time"

	"conan.example/conan/internal/child"
)

// A Program is one that is running.
type Program struct {
	// Replies has each line that it prints. It is closed when its output ends, and Err then says why.
	Replies chan []byte
	Err     error

	process  *child.Process
	input    io.WriteCloser
	requests chan any
	stopped  chan struct{}
	stderr   tail
}

// Start starts cmd. If its standard error goes nowhere else, the end of that is part of Err.
func Start(cmd *exec.Cmd, maxLineBytes int) (p *Program, err error) {
	p = &Program{Replies: make(chan []byte), requests: make(chan any), stopped: make(chan struct{})}
	output, stdout, err := os.Pipe()
	if err != nil {
		return nil, err
	}
	defer stdout.Close()
	if cmd.Stdout = stdout; cmd.Stderr == nil {
		cmd.Stderr = &p.stderr
	}
	if p.input, err = cmd.StdinPipe(); err == nil {
		p.process, err = child.Start(cmd)
	}
	if err != nil {
		return nil, errors.Join(err, output.Close())
	}
	go p.write()
	go p.read(output, maxLineBytes)
	return p, nil
}

// Send returns once the request is on its way, or with the error of ctx. A request is written whole even
// after that, since half a line would spoil the next one too.
func (p *Program) Send(ctx context.Context, request any) error {
	select {
	case p.requests <- request:
		return nil
	case <-ctx.Done():
		return ctx.Err()
	}
}

func (p *Program) write() {
	for {
		select {
		case request := <-p.requests:
			_ = json.NewEncoder(p.input).Encode(request) // read reports a program that has gone
		case <-p.stopped:
			return
		}
	}
}

func (p *Program) read(output *os.File, maxLineBytes int) {
	defer close(p.Replies)
	defer output.Close()
	lines := bufio.NewScanner(output)
	lines.Buffer(nil, maxLineBytes)
	for lines.Scan() {
		select {
		case p.Replies <- slices.Clone(lines.Bytes()):
		case <-p.stopped:
		}
	}
	if lines.Err() != nil {
		p.Err = fmt.Errorf("printed a line that could not be read: %w", lines.Err())
		return
	}
	select {
	case <-p.process.Done():
		p.Err = errors.New(strings.TrimSuffix(fmt.Sprintf("ended with %s: %s", p.process.Wait(), p.stderr), ": "))
	case <-time.After(2 * time.Second):
		p.Err = errors.New("closed its output")
	}
}

// Stop closes the program's input, and kills it if it has not ended within grace.
func (p *Program) Stop(grace time.Duration) {
	close(p.stopped)
	_ = p.input.Close()
	select {
	case <-p.process.Done():
	case <-time.After(grace):
		p.process.Signal(syscall.SIGKILL)
		p.process.Wait()
	}
}

// A tail keeps the end of what is written to it.
type tail []byte

func (t *tail) Write(data []byte) (int, error) {
	const most = 500
	*t = append(*t, data...)
	*t = (*t)[max(0, len(*t)-most):]
	return len(data), nil
}

func (t tail) String() string { return strings.TrimSpace(strings.ToValidUTF8(string(t), "")) }
