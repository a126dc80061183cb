// Package simulated is the engine that runs a round in lockstep on a virtual clock, so that the same input gives the
// same record. It imports engine, remains, fault and the packages under internal.
package simulated

import (
	"bytes"
	"cmp"
	"context"
	"crypto/sha256"
	"encoding/gob"
	"errors"
	"fmt"
	"math/rand/v2"
	"os"
	"time"

	"conan.example/conan/campaign/fault"
	"conan.example/conan/campaign/internal/engine"
	"conan.example/conan/campaign/internal/engine/remains"
	"conan.example/conan/internal/child"
	"conan.example/conan/internal/history"
	"conan.example/conan/internal/progress"
	"conan.example/conan/internal/record"
	"conan.example/conan/internal/sim"
)

const playerPackage = "campaign/internal/engine/simulated/player"

// An Engine runs rounds of one target.
type Engine struct {
	target engine.Target
	player string
	// Debugger, if set, gets to stop one node in each round.
	Debugger *sim.Debugger
}

// New takes a target that was built for the simulation.
func New(ctx context.Context, target engine.Target, display *progress.Display) (Engine, error) {
	player, err := sim.CompileOwn(ctx, playerPackage, display)
	return Engine{target: target, player: player}, err
}

// Run implements engine.Engine.
func (e Engine) Run(ctx context.Context, input engine.Input) *record.Round {
	played, err := e.play(ctx, input)
	return conclude(ctx, played, err)
}

func conclude(ctx context.Context, played *record.Round, err error) *record.Round {
	switch {
	case ctx.Err() != nil:
		return nil
	case err != nil:
		return &record.Round{Failure: err.Error()}
	}
	return played
}

func (e Engine) play(ctx context.Context, input engine.Input) (*record.Round, error) {
	world, err := e.world(input)
	if err == nil {
		world.Dir, err = child.Scratch()
	}
	if err != nil {
		return nil, err
	}
	defer func() { _ = os.RemoveAll(world.Dir) }()
	result, err := sim.Run(ctx, world)
	return e.read(input, world.Dir, result, err)
}

// world returns the world for a round. The caller gives it a folder.
func (e Engine) world(input engine.Input) (sim.World, error) {
	order, err := engine.EncodeOrder(e.target, input)
	world := sim.World{
		Driver: e.player, Programs: map[string]string{engine.NodeProgram: e.target.Binary},
		Seed: rand.NewPCG(input.Seed, input.Schedule).Uint64(), Input: order, Retransmit: engine.Retransmit(input.Timing.Election),
		TimeLimit: timeLimit(input), Debugger: e.Debugger,
	}
	for name, binary := range e.target.Helpers {
		world.Programs[engine.HelperProgram(name)] = binary
	}
	for _, stage := range input.Sequence.Stages()[1:] {
		world.Amendments = append(world.Amendments, sim.Amendment{After: stage[0].Time, Input: []byte(stage.String())})
	}
	return world, err
}

// timeLimit is far beyond the length of any round that makes progress. A round that meets it is inconclusive, where
// it would otherwise hold up its campaign for ever.
func timeLimit(input engine.Input) time.Duration {
	planned := input.Workload.Duration + 100*input.Timing.Election
	for _, step := range input.Sequence {
		planned += step.Time + step.Duration + step.Down + step.Trigger.Within
	}
	return time.Hour + 10*planned
}

// read makes a record of what a world has returned, and has left in its folder.
func (e Engine) read(input engine.Input, dir string, result *sim.Result, err error) (*record.Round, error) {
	var trouble string
	if child.DiskFull(dir) {
		trouble = "the disk that holds the nodes' data is full"
	}
	if refusal, ok := errors.AsType[*sim.Refusal](err); ok {
		// The history went with the world, but a crash before the refusal still counts.
		// A loop over damaged data is no bug within Raft's fault model.
		cut := &record.Round{
			Spun:           refusal.Kind == sim.Spin && !input.Sequence.Has(fault.Kind.IsByzantine),
			MachineTrouble: trouble, MayHaveJoined: input.Sequence.Has(fault.Replace.Is),
		}
		if input.Sequence.Has(func(k fault.Kind) bool { return k == fault.DiskError || k == fault.DiskFull || k == fault.Corrupt }) {
			for node := range input.Nodes {
				cut.BadDisks = append(cut.BadDisks, node+1) // it may have been any
			}
		}
		remains.Attach(cut, dir, input, e.target.System.FatalLogs)
		cut.Failure = refusal.Error()
		return cut, nil
	} else if err != nil {
		return nil, err
	}
	played := &record.Round{}
	if err := gob.NewDecoder(bytes.NewReader(result.Output)).Decode(played); err != nil {
		return nil, fmt.Errorf("reading the record of a simulated round: %w", err)
	}
	played.MachineTrouble = cmp.Or(trouble, played.MachineTrouble)
	remains.Attach(played, dir, input, e.target.System.FatalLogs)
	played.Turns = result.Turns
	played.Digest, err = digest(result.Digest, played)
	return played, err
}

func digest(packets uint64, played *record.Round) (string, error) {
	sum := sha256.New()
	fmt.Fprintln(sum, packets)
	for _, log := range played.Logs {
		fmt.Fprintln(sum, len(log))
		sum.Write(log)
	}
	err := history.Write(sum, played.History)
	return fmt.Sprintf("%.8x", sum.Sum(nil)), err
}
