// Package jsonlines talks to a program of the user's that reads a request from each line of its input, and
// writes a reply on each line of its output. It imports child.
package jsonlines

import (
	"bufio"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"conan.example/conan/internal/child"
)

// A Program is one that is running.
type Program struct {
	// Replies has each line that it prints. It is closed when its output ends, and Err then says why.
	Replies chan []byte
	Err     error

	process  *child.Piped
	requests chan any
	stopped  chan struct{}
}

// Talk takes over a program's input and output.
func Talk(process *child.Piped, maxLineBytes int) *Program {
	p := &Program{Replies: make(chan []byte), process: process, requests: make(chan any), stopped: make(chan struct{})}
	go p.write()
	go p.read(maxLineBytes)
	return p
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
			_ = json.NewEncoder(p.process.Input).Encode(request) // read reports a program that has gone
		case <-p.stopped:
			return
		}
	}
}

func (p *Program) read(maxLineBytes int) {
	defer close(p.Replies)
	defer p.process.Output.Close()
	lines := bufio.NewScanner(p.process.Output)
	lines.Buffer(nil, maxLineBytes)
	for lines.Scan() {
		select {
		case p.Replies <- slices.Clone(lines.Bytes()):
		case <-p.stopped:
		}
	}
	if errors.Is(lines.Err(), bufio.ErrTooLong) {
		p.Err = fmt.Errorf("printed a line of over %d MiB, which is the most that a reply may have", maxLineBytes>>20)
		return
	}
	if lines.Err() != nil {
		p.Err = fmt.Errorf("printed a line that could not be read: %w", lines.Err())
		return
	}
	select {
	case <-p.process.Done:
		ending := p.process.Ending()
		p.Err = errors.New(strings.TrimSuffix(fmt.Sprintf("ended with %s: %s", ending.How, ending.LastErrors), ": "))
	case <-time.After(2 * time.Second):
		p.Err = errors.New("closed its output")
	}
}

// Stop closes the program's input, and kills it if it has not ended within grace.
func (p *Program) Stop(grace time.Duration) {
	close(p.stopped)
	_ = p.process.Input.Close()
	select {
	case <-p.process.Done:
	case <-time.After(grace):
		p.process.Kill()
		<-p.process.Done
	}
}
