// Command strategy-go is a strategy written in Go: it mutates the fittest sequence seen so far.
package main

import (
	"context"
	"flag"
	"fmt"
	"log"
	"math/rand/v2"
	"os"
	"os/signal"

	"conan.example/conan/campaign"
	"conan.example/conan/campaign/fault"
	"conan.example/conan/campaign/fuzz"
)

type hillClimb struct {
	random  *rand.Rand
	best    fault.Sequence
	fitness float64
}

func (h *hillClimb) Next(space fault.Space) (fuzz.Proposal, error) {
	mutations := fault.Mutations()
	mutation := mutations[h.random.IntN(len(mutations))]
	if mutant, ok := space.Mutate(h.random, h.best, mutation); ok {
		return fuzz.Proposal{Sequence: mutant, Operator: string(mutation)}, nil
	}
	return fuzz.Proposal{Sequence: space.Generate(h.random), Operator: "generate"}, nil
}

func (h *hillClimb) Report(proposal fuzz.Proposal, outcome fuzz.Outcome) (fuzz.Feedback, error) {
	feedback := fuzz.Feedback{Threshold: h.fitness, Kept: !outcome.Inconclusive && outcome.Fitness > h.fitness}
	if feedback.Kept {
		h.best, h.fitness = proposal.Sequence, outcome.Fitness
	}
	return feedback, nil
}

func withHillClimb(options campaign.Options, seed int64) campaign.Options {
	options.Strategy = &hillClimb{random: rand.New(rand.NewPCG(uint64(seed), 0))}
	options.StrategyName, options.Seed = "hill-climb", &seed
	return options
}

func main() {
	options := campaign.Options{Progress: os.Stderr}
	flag.IntVar(&options.Rounds, "rounds", 20, "rounds to run")
	flag.StringVar(&options.Out, "out", "", "folder for results")
	seed := flag.Int64("seed", 1, "seed of the search and the workload")
	flag.Parse()
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt)
	summary, err := campaign.Run(ctx, withHillClimb(options, *seed))
	if stop(); err != nil {
		log.Fatal(err)
	}
	fmt.Printf("%d points reached, %d findings; results in %s\n", summary.PointsReached, len(summary.Findings), summary.Out)
}
