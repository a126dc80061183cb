package sim

import (
	"bytes"
	"context"
	"fmt"
	"slices"
	"time"
)

// A Trunk is a world that runs once, and from which branches are tried on the way. A branch is the run that Run would
// give with the same amendments, without the cost of all that comes before the last. One goroutine uses it, and must Close it.
type Trunk struct {
	host   *host
	thread thread
	stash  string
	// past has the amendments that the trunk itself has had, and at is the time of the stop at which it stands.
	past  []Amendment
	at    time.Duration
	ended bool
}

// NewTrunk starts nothing yet, and ignores the world's amendments. Stash is a free path on the file system of the world's folder.
func NewTrunk(world World, stash string) *Trunk {
	return &Trunk{host: newHost(world), thread: newThread(), stash: stash}
}

// Reaches reports whether the trunk has yet to pass the place where a branch with these amendments leaves it.
func (t *Trunk) Reaches(amendments []Amendment) bool {
	same := func(a, b Amendment) bool { return a.After == b.After && bytes.Equal(a.Input, b.Input) }
	past := len(t.past)
	return !t.ended && len(amendments) > past && slices.EqualFunc(t.past, amendments[:past], same) && amendments[past].After >= t.at
}

// Branch is Run for amendments that the trunk reaches. The world's folder has the branch's files until the next call.
// After an error, which may also be ErrNoBranch, the trunk reaches nothing.
func (t *Trunk) Branch(ctx context.Context, amendments []Amendment) (result *Result, err error) {
	t.thread.do(func() {
		h := t.host
		defer keepToOneCore(h.keptPids()...)()
		// A world may end before the stop, and then no amendment makes a difference.
		if result, err = t.advance(ctx, amendments); result != nil || err != nil {
			t.ended = true
			return
		}
		if err = noBranch(h.revive(true)); err == nil {
			h.Amendments = amendments[len(t.past):]
			result, err = h.serve(ctx, 0)
		}
		t.ended = err != nil
	})
	return result, err
}

// advance leaves the world kept at the stop of the last amendment, unless it ends before that.
func (t *Trunk) advance(ctx context.Context, amendments []Amendment) (*Result, error) {
	h, last := t.host, len(amendments)-1
	if h.kept != nil && last == len(t.past) && amendments[last].After == t.at {
		return nil, nil
	}
	h.Amendments = amendments[len(t.past):]
	if h.kept == nil {
		if err := h.open(); err != nil {
			return nil, err
		}
	} else {
		if err := h.revive(false); err != nil {
			return nil, noBranch(err)
		}
		h.planStop()
		h.goOn()
	}
	if result, err := h.serve(ctx, 1); result != nil || err != nil {
		return result, err
	}
	t.past, t.at = amendments[:last], amendments[last].After
	return nil, noBranch(h.keep(t.stash))
}

func noBranch(cause error) error {
	if cause == nil {
		return nil
	}
	return fmt.Errorf("%w: %w", ErrNoBranch, cause)
}

// Close leaves no process and no stash.
func (t *Trunk) Close() {
	t.thread.do(t.host.close)
	t.thread.end()
}
