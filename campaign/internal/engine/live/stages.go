package live

import (
	"context"
	"sync/atomic"
	"time"

	"conan.example/conan/campaign/fault"
	"conan.example/conan/campaign/internal/engine"
)

// stages implements engine.Stages on the real clock, until its context ends.
type stages struct {
	ctx      context.Context
	sequence fault.Sequence
	taken    atomic.Int64
}

func (s *stages) Needs() engine.Needs { return engine.NeedsOf(s.sequence) }
func (s *stages) Ahead() bool         { return int(s.taken.Load())+1 < len(s.sequence.Stages()) }

func (s *stages) Follow(began time.Time, take func(fault.Sequence)) {
	later := s.sequence.Stages()[1:]
	go func() {
		for _, stage := range later {
			select {
			case <-time.After(stage[0].Time - time.Since(began)):
			case <-s.ctx.Done():
				return
			}
			take(stage)
			s.taken.Add(1)
		}
	}()
}
