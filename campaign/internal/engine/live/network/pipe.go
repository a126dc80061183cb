package network

import (
	"context"
	"errors"
	"io"
	"math/rand/v2"
	"net"
	"slices"
	"time"
)

const (
	chunkBytes = 8 << 10
	// When this many chunks wait, the sender blocks, as it would on a full TCP window.
	queuedChunks = 1024
	// A connection is reset when one chunk is lost this often in a row.
	lossesBeforeReset = 6
)

// A pipe is one direction of a proxied connection. It imitates loss with stalls and resets, as TCP
// shows it to a program, and never cuts bytes out of the stream.
type pipe struct {
	network  *proxies
	ctx      context.Context
	reset    context.CancelFunc
	src, dst *net.TCPConn
	callee   int
	diallers func() []int
	toCallee bool
}

// A chunk is what one read returned: bytes, or the end of the stream.
type chunk struct {
	data []byte
	err  error
	read time.Time
}

func (p *pipe) condition() (condition, <-chan struct{}) {
	disturbances, changed := p.network.current()
	if len(disturbances) == 0 {
		return condition{}, changed
	}
	var worst condition
	for _, dialler := range p.diallers() {
		from, to := p.callee, dialler
		if p.toCallee {
			from, to = to, from
		}
		c := conditionOf(disturbances, from, to)
		worst = condition{max(worst.loss, c.loss), max(worst.delay, c.delay)}
	}
	return worst, changed
}

func (p *pipe) run() {
	buffer := make([]byte, chunkBytes)
	// Nil until a fault first touches this pipe, so that calm traffic costs no second goroutine.
	var queue chan chunk
	for {
		n, err := p.src.Read(buffer)
		next := chunk{data: buffer[:n], err: err, read: time.Now()}
		if c, _ := p.condition(); queue == nil && c != (condition{}) {
			queue = make(chan chunk, queuedChunks)
			drained := make(chan struct{})
			go func() {
				defer close(drained)
				p.drain(queue)
			}()
			defer func() { <-drained }()
		}
		if queue == nil {
			p.deliver(next)
		} else {
			next.data = slices.Clone(next.data)
			select {
			case queue <- next:
			case <-p.ctx.Done():
			}
		}
		if err != nil {
			return
		}
	}
}

func (p *pipe) drain(queue <-chan chunk) {
	for {
		select {
		case next := <-queue:
			p.hold(next)
			if p.deliver(next); next.err != nil {
				return
			}
		case <-p.ctx.Done():
			return
		}
	}
}

// hold waits for as long as the link would keep the chunk. Waits count from when it was read, so
// that those of chunks in flight together overlap.
func (p *pipe) hold(next chunk) {
	c, changed := p.condition()
	due := next.read.Add(c.delay)
	for losses := 0; p.ctx.Err() == nil; c, changed = p.condition() {
		var retry <-chan time.Time
		switch {
		case c.loss >= 1:
		case rand.Float64() >= c.loss:
			p.wait(time.After(time.Until(due)), nil)
			return
		case losses == lossesBeforeReset:
			p.reset()
			return
		default:
			due = due.Add(p.network.retransmit << losses)
			retry = time.After(time.Until(due))
			losses++
		}
		if !p.wait(retry, changed) {
			c, _ = p.condition()
			due = time.Now().Add(c.delay)
		}
	}
}

// wait reports whether it was the timer that ended it.
func (p *pipe) wait(timer <-chan time.Time, changed <-chan struct{}) bool {
	select {
	case <-timer:
		return true
	case <-changed:
	case <-p.ctx.Done():
	}
	return false
}

func (p *pipe) deliver(next chunk) {
	err := next.err
	switch {
	case err == nil:
		_, err = p.dst.Write(next.data)
	case errors.Is(err, io.EOF):
		err = p.dst.CloseWrite()
	}
	if err != nil {
		p.reset()
	}
}
