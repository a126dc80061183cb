package lab

import (
	"slices"
	"sync"
	"sync/atomic"

	"conan.example/conan/campaign/internal/engine"
	"conan.example/conan/campaign/internal/engine/simulated"
)

// trunks are a pool's kept clusters. There is at most one for each job, which bounds their memory.
type trunks struct {
	all []*trunk
	// confirmed has, for each alarm, the number of a round that has shown it when run from the start.
	confirmed sync.Map
	// unfaithful says that a branch has differed from such a run, after which there are no more.
	unfaithful atomic.Bool
}

// An alarm identifies a finding. One signature with and without a byzantine fault makes two, since a campaign saves both.
type alarm struct {
	signature string
	byzantine bool
}

type trunk struct {
	*simulated.Trunk
	family int
	busy   bool
}

func (t *trunks) find(family int, busy bool) int {
	return slices.IndexFunc(t.all, func(one *trunk) bool { return one.family == family && one.busy == busy })
}

// choose returns the place of the input to start next: one whose cluster is kept and free, or else the first whose
// family is not being run. Only a job with nothing else to do keeps a second cluster for a family.
func (t *trunks) choose(waiting []numbered) int {
	if i := slices.IndexFunc(waiting, func(w numbered) bool { return t.find(w.Family, false) >= 0 }); i >= 0 {
		return i
	}
	return max(0, slices.IndexFunc(waiting, func(w numbered) bool { return t.find(w.Family, true) < 0 }))
}

// take returns the trunk on which to run a round of the family, or nil if it is to run from the start.
func (t *trunks) take(l *Lab, family int) *trunk {
	if i := t.find(family, false); i >= 0 && !t.unfaithful.Load() {
		t.all[i].busy = true
		return t.all[i]
	}
	// Close the idle trunks: choose would have picked any waiting input that could use one.
	t.close(func(one *trunk) bool { return !one.busy })
	exact, ok := l.Engine.(simulated.Engine)
	if !ok || family == 0 || t.unfaithful.Load() {
		return nil
	}
	t.all = append(t.all, &trunk{Trunk: exact.NewTrunk(), family: family, busy: true})
	return t.all[len(t.all)-1]
}

func (t *trunks) close(which func(*trunk) bool) {
	t.all = slices.DeleteFunc(t.all, func(one *trunk) bool {
		if which(one) {
			one.Close()
		}
		return which(one)
	})
}

// run plays a round, as a branch if there is a trunk. A branch that is the first to show a finding runs again
// from the start, and that run is what counts, so a flaw in branching cannot raise an alarm.
func (p *Pool) run(number int, input engine.Input, on *trunk) *Result {
	if on == nil {
		return p.play(p.lab.Engine, input)
	}
	branch := p.play(on, input)
	if branch == nil || !branch.Branched || p.trunks.areConfirmed(number, branch) {
		return branch
	}
	result := p.play(p.lab.Engine, input)
	if result != nil {
		for _, violation := range result.Violations {
			p.trunks.confirmed.Store(alarm{violation.Signature(), result.Byzantine()}, number)
		}
		if result.Digest != branch.Digest {
			p.trunks.unfaithful.Store(true)
		}
	}
	return result
}

// areConfirmed reports whether earlier rounds have shown all the findings of a result. A later one may have ended first.
func (t *trunks) areConfirmed(number int, result *Result) bool {
	for _, violation := range result.Violations {
		if by, confirmed := t.confirmed.Load(alarm{violation.Signature(), result.Byzantine()}); !confirmed || by.(int) > number {
			return false
		}
	}
	return true
}

// GaveUpBranching reports whether a branch has differed from the same round run from the start.
func (p *Pool) GaveUpBranching() bool { return p.trunks.unfaithful.Load() }
