package lab

import (
	"context"
	"iter"
	"maps"
	"math"
	"slices"
	"time"

	"conan.example/conan/campaign/fuzz"
	"conan.example/conan/campaign/internal/engine"
)

// A Pool runs rounds side by side. One goroutine uses it, and must Close it.
type Pool struct {
	// Elastic lets Each run up to twice the lab's Jobs while cores are idle.
	Elastic bool
	// Deadline, if set, is when Each drops the inputs that it has drawn ahead and not started.
	Deadline time.Time
	// FindMoments, if set, gets to read each round's trace before that is dropped. Calls may overlap.
	FindMoments func(*Result) []fuzz.Moment

	lab     *Lab
	ctx     context.Context
	cancel  context.CancelFunc
	done    chan finished
	started int
	running int
	trunks  trunks
}

type finished struct {
	number int
	result *Result // nil if the round was cut short
	trunk  *trunk
}

// NewPool returns a pool whose rounds end with ctx.
func (l *Lab) NewPool(ctx context.Context) *Pool {
	p := &Pool{lab: l, done: make(chan finished)}
	p.ctx, p.cancel = context.WithCancel(ctx)
	return p
}

// Start starts a round, whatever else is running.
func (p *Pool) Start(input engine.Input) {
	p.start(p.started, input)
	p.started++
}

func (p *Pool) start(number int, input engine.Input) {
	run := finished{number: number, trunk: p.trunks.take(p.lab, input.Family)}
	p.running, input.Family = p.running+1, 0
	go func() {
		began := time.Now()
		if run.result = p.run(number, input, run.trunk); run.result != nil {
			if p.FindMoments != nil {
				run.result.Moments = p.FindMoments(run.result)
			}
			if run.result.Took = time.Since(began); len(run.result.Violations) == 0 && !input.KeepTrace {
				run.result.RawTrace = nil // it can be tens of megabytes
			}
		}
		p.done <- run
	}()
}

// play returns nil if the round was cut short.
func (p *Pool) play(on engine.Engine, input engine.Input) *Result {
	if played := on.Run(p.ctx, input); played != nil {
		return p.lab.Judge(input, played)
	}
	return nil
}

func (p *Pool) receive() finished {
	run := <-p.done
	if p.running--; run.trunk != nil {
		run.trunk.busy = false
	}
	return run
}

// Await returns the next round to end, or nil once the pool's context has ended.
func (p *Pool) Await() *Result {
	if run := p.receive(); p.ctx.Err() == nil {
		return run.result
	}
	return nil
}

// Close cuts short the rounds that are running, and waits for them.
func (p *Pool) Close() {
	for p.cancel(); p.running > 0; {
		p.Await()
	}
	p.trunks.close(func(*trunk) bool { return true })
}

// Each runs the inputs that next gives until it reports false, and then closes the pool. It yields each
// result with the number of its input, from 0.
func (p *Pool) Each(next func(number int) (engine.Input, bool)) iter.Seq2[int, *Result] {
	if p.lab.Exact() {
		return p.inOrder(next)
	}
	return func(yield func(int, *Result) bool) {
		defer p.Close()
		var spare <-chan struct{}
		if p.Elastic {
			spare = watchSpareCores(p.ctx)
		}
		for limit, more := p.lab.Jobs, true; ; {
			for more && p.running < limit && p.ctx.Err() == nil {
				var input engine.Input
				if input, more = next(p.started); more {
					p.Start(input)
				}
			}
			if p.running == 0 {
				return
			}
			select {
			case <-spare:
				limit = min(p.running+1, 2*p.lab.Jobs)
			case run := <-p.done:
				// Reset the limit; watchSpareCores raises it again if cores are still idle.
				p.running, limit = p.running-1, p.lab.Jobs
				if p.ctx.Err() != nil || !yield(run.number, run.result) {
					return
				}
			}
		}
	}
}

// lookahead is how many inputs are drawn beyond the last result. More keeps more cores busy, and less
// lets a search act on a result sooner, which matters most while it has had few.
func lookahead(results float64) float64 { return min(max(math.Floor(results/8), 8), 64) }

// size is what an input counts for in the lookahead. A family runs on one core, so several must fit.
func size(input engine.Input) float64 {
	if input.Family != 0 {
		return 0.125
	}
	return 1
}

type numbered struct {
	number int
	engine.Input
}

// inOrder is Each with a fixed order of calls to next and yield, whatever the number of jobs and
// however long each round takes. So a caller that draws inputs from results repeats exactly.
func (p *Pool) inOrder(next func(number int) (engine.Input, bool)) iter.Seq2[int, *Result] {
	return func(yield func(int, *Result) bool) {
		defer p.Close()
		var waiting []numbered
		// drawn has the sizes of all the inputs before each number.
		drawn, ended := []float64{0}, map[int]*Result{}
		for number, more := 0, true; ; number++ {
			for last := len(drawn) - 1; more && drawn[last] < drawn[number]+lookahead(drawn[number]); last++ {
				var input engine.Input
				if input, more = next(last); more {
					waiting, drawn = append(waiting, numbered{last, input}), append(drawn, drawn[last]+size(input))
				}
			}
			for {
				if p.started > 0 && !p.Deadline.IsZero() && time.Now().After(p.Deadline) {
					waiting, more = nil, false
				}
				if waiting = p.startSome(waiting); ended[number] != nil || p.running == 0 {
					break
				}
				run := p.receive()
				if p.ctx.Err() != nil {
					break
				}
				ended[run.number] = run.result
			}
			if ended[number] == nil {
				break
			}
			if !yield(number, ended[number]) {
				return
			}
			delete(ended, number)
		}
		// Those that ended behind one that was cut short, or never started, are not lost.
		for _, later := range slices.Sorted(maps.Keys(ended)) {
			if !yield(later, ended[later]) {
				return
			}
		}
	}
}

// startSome fills the free jobs, and returns the inputs that still wait.
func (p *Pool) startSome(waiting []numbered) []numbered {
	for len(waiting) > 0 && p.running < p.lab.Jobs && p.ctx.Err() == nil {
		i := p.trunks.choose(waiting)
		p.start(waiting[i].number, waiting[i].Input)
		p.started, waiting = p.started+1, slices.Delete(waiting, i, i+1)
	}
	return waiting
}

// Repeat runs one input so many times. In the simulation the first run has the input's schedule, and each other a new one.
func (l *Lab) Repeat(ctx context.Context, input engine.Input, times int) iter.Seq2[int, *Result] {
	return l.NewPool(ctx).Each(func(number int) (engine.Input, bool) { return l.Reschedule(input, number), number < times })
}

// Reschedule returns the input with a schedule that many further on. Live runs differ by themselves.
func (l *Lab) Reschedule(input engine.Input, by int) engine.Input {
	if l.Exact() {
		input.Schedule += uint64(by)
	}
	return input
}
