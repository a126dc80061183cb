package fault

import (
	"flag"
	"math/rand/v2"
	"os"
	"reflect"
	"slices"
	"testing"
	"time"

	"pgregory.net/rapid"
)

func TestMain(m *testing.M) {
	if err := flag.Set("rapid.seed", "1"); err != nil {
		panic(err)
	}
	os.Exit(m.Run())
}

func drawSpace(t *rapid.T) Space {
	space := Space{
		Nodes: rapid.IntRange(1, 7).Draw(t, "nodes"), Election: 100 * time.Millisecond, MaxSteps: 12, Messages: testMessages,
		Shapes: rapid.Bool().Draw(t, "shapes"),
		Kinds:  rapid.SliceOfNDistinct(rapid.SampledFrom(Kinds()), 1, -1, rapid.ID).Draw(t, "kinds"),
	}
	for _, site := range Sites() {
		if site.Role == Candidate {
			space.Traffic = append(space.Traffic, Traffic{Site: site, Message: "MsgVote", Share: 0.2, PerRound: 4})
		} else {
			space.Traffic = append(space.Traffic, Traffic{site, "MsgApp", true, 1, 400}, Traffic{site, "MsgProp", true, 1, 50})
		}
	}
	if space.Shapes {
		space.Points = []Reach{{Point: "beforeSave", Calm: true, Share: 1, PerRound: 90}, {Point: "beforeSave", Alone: true, Calm: true, Share: 1, PerRound: 30}}
		space.Setting.Stretch = rapid.SampledFrom([]int{0, 4, 16}).Draw(t, "stretch")
	}
	if len(space.Usable().Kinds) == 0 {
		space.Nodes = 3
	}
	return space
}

func TestGeneratedSequencesCanFire(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		space := drawSpace(t)
		sequence := space.Generate(rand.New(rand.NewPCG(rapid.Uint64().Draw(t, "seed"), 0)))
		if err := sequence.Validate(space.Nodes, space.Messages); err != nil || sequence.Faults() == 0 {
			t.Fatalf("%s: %v", sequence, err)
		}
		if read, err := Parse(sequence.String()); err != nil || !reflect.DeepEqual(read, sequence) {
			t.Fatalf("%s is read back as %s: %v", sequence, read, err)
		}
		if sequence[0].Trigger.Role == Candidate {
			t.Fatalf("%s first waits for an election that nothing causes", sequence)
		}
	})
}

func TestMutationsDoWhatTheySay(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		space, random := drawSpace(t), rand.New(rand.NewPCG(rapid.Uint64().Draw(t, "seed"), 0))
		seed := space.Generate(random)
		for _, mutation := range rapid.SliceOfN(rapid.SampledFrom(Mutations()), 1, 20).Draw(t, "mutations") {
			before := seed.String()
			mutant, ok := space.Mutate(random, seed, mutation)
			if seed.String() != before {
				t.Fatalf("%s changed its seed", mutation)
			}
			if !ok {
				continue
			}
			if err := mutant.Validate(space.Nodes, space.Messages); err != nil || len(mutant) > space.MaxSteps {
				t.Fatalf("%s gave %s: %v", mutation, mutant, err)
			}
			if slices.ContainsFunc(mutant, func(s Step) bool { return s.Kind.IsFault() && !slices.Contains(space.Kinds, s.Kind) }) {
				t.Fatalf("%s leaves the space", mutant)
			}
			changed := 0
			for i := range min(len(seed), len(mutant)) {
				if !reflect.DeepEqual(seed[i], mutant[i]) {
					changed++
				}
			}
			grown := len(mutant) - len(seed)
			if !map[Mutation]bool{insertStep: grown == 1, deleteStep: grown == -1, modifyStep: grown == 0 && changed == 1, reverseStep: grown == 0 && changed == 2}[mutation] {
				t.Fatalf("%s turned %s into %s", mutation, seed, mutant)
			}
			seed = mutant
		}
	})
}
