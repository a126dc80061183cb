package experiments

import (
	"fmt"
	"hash/fnv"
	"path"
	"strconv"
	"time"

	"conan.example/conan/campaign"
	"conan.example/conan/experiments/bugs"
	"conan.example/conan/internal/results"
)

const (
	// A campaign on two cores finishes a round in about this many of its target's election timeouts.
	roundTimeouts     = 12
	calibrationRounds = 2
	buildTime         = 40 * time.Second
)

// A piece is one campaign or one timing. It needs no other, and has a folder to itself.
type piece struct {
	*experiment
	repetition       int // from 1
	target           string
	bug              *bugs.Bug
	strategy, points string
	// dir is relative to the output folder.
	dir string
	// position is its place in the whole plan, which decides its shard.
	position int

	subject subject
}

// pieces lists the whole plan, repetition by repetition, so that stopping early favours nothing.
func (p *Plan) pieces() []piece {
	var all []piece
	for repetition := 1; repetition <= maxRepetitions; repetition++ {
		for i := range p.experiments {
			e := &p.experiments[i]
			if repetition > e.Repetitions {
				continue
			}
			for _, target := range e.Targets {
				all = append(all, piece{experiment: e, repetition: repetition, target: target}.variants(folderName(target))...)
			}
			for _, name := range e.Bugs {
				bug := p.bugs[name]
				all = append(all, piece{experiment: e, repetition: repetition, target: bug.Target, bug: bug}.variants(name)...)
			}
		}
	}
	return all
}

// variants returns a copy of the piece for each strategy and set of points.
func (c piece) variants(build string) []piece {
	var all []piece
	for _, c.strategy = range c.Strategies {
		for _, c.points = range c.Points {
			parts := []string{c.Name, build}
			if c.Kind == results.PointsExperiment {
				parts = append(parts, folderName(c.points))
			}
			if c.isCampaign() {
				parts = append(parts, c.strategy)
			}
			c.dir = path.Join(append(parts, strconv.Itoa(c.repetition))...)
			all = append(all, c)
		}
	}
	return all
}

func (c piece) isCampaign() bool { return c.Kind != overheadKind && c.Kind != delaysKind }

// seed differs from piece to piece, since the statistics take runs to be independent.
func (c piece) seed(planSeed int64) int64 {
	hash := fnv.New64a()
	_, _ = fmt.Fprint(hash, planSeed, c.dir)
	return int64(hash.Sum64() % 1e9)
}

// builds names the binaries that the piece needs.
func (c piece) builds() []string {
	build := c.subject.Target + " " + c.points
	switch {
	case c.bug != nil && c.bug.Edited():
		return []string{build + " " + c.bug.ID}
	case c.Kind == overheadKind:
		return []string{build, c.subject.Target + " plain"}
	}
	return []string{build}
}

// expected is how long the piece takes if it uses all of its budget, building aside.
func (c piece) expected() time.Duration {
	round := roundTimeouts * c.subject.Timing.Election
	switch {
	case c.Kind == overheadKind:
		return campaign.Bench{System: c.subject.System}.LatencyTime(c.Time)
	case c.Kind == delaysKind:
		return campaign.Bench{System: c.subject.System}.DelaysTime(c.Bisections)
	case c.Rounds == 0 || (c.Time > 0 && c.Time < time.Duration(c.Rounds)*round):
		return c.Time + calibrationRounds*round
	}
	return time.Duration(c.Rounds+calibrationRounds) * round
}
