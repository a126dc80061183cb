package plan

import (
	"fmt"
	"hash/fnv"
	"path"
	"strconv"

	"conan.example/conan/experiments/bugs"
	"conan.example/conan/internal/results"
)

// A Piece is one campaign or one timing. It needs no other, and has a folder to itself.
type Piece struct {
	*Experiment
	Repetition int // from 1
	Target     string
	Bug        *bugs.Bug
	Strategy   string
	// Command starts the strategy, if it is the plan's own.
	Command []string
	// PointSet is "static", the name of built-in points, or the path of a points file.
	PointSet string
	// Dir is relative to the output folder.
	Dir string
	// Seed differs from piece to piece, since the statistics take runs to be independent.
	Seed int64
	// Position decides its shard. It is its place in the whole plan, or that of the first repetition whose time it shares.
	Position int
}

// Pieces lists the whole plan, repetition by repetition, so that stopping early favours nothing.
func (p *Plan) Pieces() []Piece {
	var all []Piece
	for repetition := 1; repetition <= maxRepetitions; repetition++ {
		for i := range p.experiments {
			e := &p.experiments[i]
			if repetition > e.Repetitions {
				continue
			}
			for _, target := range e.Targets {
				all = append(all, Piece{Experiment: e, Repetition: repetition, Target: target}.variants(FolderName(target))...)
			}
			for _, name := range e.Bugs {
				bug := p.bugs[name]
				all = append(all, Piece{Experiment: e, Repetition: repetition, Target: bug.Target, Bug: bug}.variants(name)...)
			}
		}
	}
	first := map[string]int{}
	for i := range all {
		hash := fnv.New64a()
		_, _ = fmt.Fprint(hash, p.seed, all[i].Dir)
		all[i].Position, all[i].Seed, all[i].Command = i, int64(hash.Sum64()%1e9), p.commands[all[i].Strategy]
		// Repetitions that share a total time must see each other's results, so they go to one shard.
		if repeated := path.Dir(all[i].Dir); all[i].Repetition == 1 {
			first[repeated] = i
		} else if all[i].TotalTime > 0 {
			all[i].Position = first[repeated]
		}
	}
	return all
}

// variants returns a copy of the piece for each strategy and set of points.
func (c Piece) variants(build string) []Piece {
	var all []Piece
	for _, c.Strategy = range c.Strategies {
		for _, c.PointSet = range c.Points {
			parts := []string{c.Name, build}
			if c.Kind == results.PointsExperiment {
				parts = append(parts, FolderName(c.PointSet))
			}
			if c.IsCampaign() {
				parts = append(parts, c.Strategy)
			}
			c.Dir = path.Join(append(parts, strconv.Itoa(c.Repetition))...)
			all = append(all, c)
		}
	}
	return all
}

// IsCampaign is false for a timing.
func (c Piece) IsCampaign() bool { return c.Kind != Overhead && c.Kind != Delays }

// CheckoutName is the name under which the user must supply the piece's source, or "".
func (c Piece) CheckoutName() string {
	switch {
	case c.Bug != nil && c.Bug.NeedsClone():
		return c.Bug.System
	case knownSystems()[c.Target].Checkout:
		return c.Target
	}
	return ""
}
