package campaign

import (
	"context"
	"slices"

	"conan.example/conan/campaign/fuzz"
)

// Baselines returns the names that Options.Baseline takes.
func Baselines() []string {
	return []string{"random", "bruteforce", "no-feedback", "jepsen", "paper-algorithm"}
}

func isBuiltInStrategy(name string) bool {
	return name == guidedName || slices.Contains(Baselines(), name)
}

func (o *Options) ownStrategy() bool { return o.Strategy != nil || len(o.StrategyCommand) > 0 }

func (o *Options) builtInStrategy() fuzz.Strategy {
	seed := uint64(*o.Seed)
	switch o.Baseline {
	case "random":
		return fuzz.Random(seed)
	case "bruteforce":
		return fuzz.BruteForce(seed)
	case "no-feedback":
		return fuzz.NoFeedback(seed, o.Search)
	case "jepsen":
		return fuzz.JepsenStyle(seed)
	}
	if o.Baseline == "paper-algorithm" || o.Profile == paperProfile {
		return fuzz.Guided(seed, o.Search)
	}
	return fuzz.Explorer(seed)
}

func (r *run) startStrategy(ctx context.Context) (stop func(), err error) {
	if len(r.StrategyCommand) > 0 {
		external, err := startExternal(ctx, r.StrategyCommand, *r.Seed, r.Progress)
		if err != nil {
			return nil, err
		}
		r.strategy = external
		return external.stop, nil
	}
	if r.strategy = r.Strategy; r.strategy == nil {
		r.strategy = r.builtInStrategy()
	}
	return func() {}, nil
}
