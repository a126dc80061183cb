package search

import (
	"cmp"
	"math/rand/v2"
	"slices"

	"gonum.org/v1/gonum/stat/distuv"

	"conan.example/conan/campaign/fault"
)

// operators is the paper's Algorithm 2: Thompson sampling over the mutations.
type operators map[fault.Mutation]*tally

type tally struct{ success, fail float64 }

func newOperators() operators {
	o := operators{}
	for _, mutation := range fault.Mutations() {
		o[mutation] = &tally{success: 1, fail: 1}
	}
	return o
}

func (o operators) update(mutation fault.Mutation, success bool) {
	switch t := o[mutation]; {
	case t == nil:
	case success:
		t.success++
	default:
		t.fail++
	}
}

// rank orders the mutations by one sample each. The first is the algorithm's choice, and the rest
// stand by for a seed that it cannot change.
func (o operators) rank(random *rand.Rand) []fault.Mutation {
	mutations, samples := fault.Mutations(), map[fault.Mutation]float64{}
	for _, mutation := range mutations {
		samples[mutation] = distuv.Beta{Alpha: o[mutation].success, Beta: o[mutation].fail, Src: random}.Rand()
	}
	slices.SortFunc(mutations, func(a, b fault.Mutation) int { return cmp.Compare(samples[b], samples[a]) })
	return mutations
}
