package simulated

import (
	"bytes"
	"context"
	"os"
	"path/filepath"

	"conan.example/conan/campaign/internal/engine"
	"conan.example/conan/internal/child"
	"conan.example/conan/internal/record"
	"conan.example/conan/internal/sim"
)

// A Trunk keeps a running cluster, so that rounds which differ only in their last stage need not each pay for
// what comes before it. One goroutine at a time uses it, and must Close it.
type Trunk struct {
	engine  Engine
	world   sim.World
	scratch string
	kept    *sim.Trunk
}

// NewTrunk returns one that keeps nothing yet.
func (e Engine) NewTrunk() *Trunk { return &Trunk{engine: e} }

// Run gives the record that the engine would. If the kept cluster is of no use for the round, it keeps another.
func (t *Trunk) Run(ctx context.Context, input engine.Input) *record.Round {
	played, err := t.branch(ctx, input)
	// A failure may be of branching's own making, and then would not replay.
	if ctx.Err() == nil && (err != nil || played.Failure != "") {
		t.Close()
		return t.engine.Run(ctx, input)
	}
	return conclude(ctx, played, err)
}

func (t *Trunk) branch(ctx context.Context, input engine.Input) (*record.Round, error) {
	world, err := t.engine.world(input)
	switch {
	case err != nil:
	case len(world.Amendments) == 0:
		err = sim.ErrNoBranch
	case t.kept == nil || world.Seed != t.world.Seed || !bytes.Equal(world.Input, t.world.Input) || !t.kept.Reaches(world.Amendments):
		err = t.plant(world)
	}
	if err != nil {
		return nil, err
	}
	result, err := t.kept.Branch(ctx, world.Amendments)
	played, err := t.engine.read(input, t.world.Dir, result, err)
	if err == nil {
		played.Branched = true
	}
	return played, err
}

func (t *Trunk) plant(world sim.World) (err error) {
	t.Close()
	if t.scratch, err = child.Scratch(); err != nil {
		return err
	}
	world.Dir = filepath.Join(t.scratch, "world")
	t.world, t.kept = world, sim.NewTrunk(world, filepath.Join(t.scratch, "stash"))
	return os.Mkdir(world.Dir, 0o700)
}

// Close ends the kept cluster. The trunk can be used again.
func (t *Trunk) Close() {
	if t.kept != nil {
		t.kept.Close()
		_ = os.RemoveAll(t.scratch)
		t.kept = nil
	}
}
