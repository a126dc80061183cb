package evaluation

import (
	"cmp"
	"fmt"
	"slices"

	"conan.example/conan/analyze/internal/stats"
	"conan.example/conan/analyze/internal/study"
	"conan.example/conan/internal/exit"
	"conan.example/conan/internal/results"
)

// A benchmark is the known bugs, and the way to tell when a run found one.
type benchmark struct {
	bugs        []results.Bug // real before seeded, and tuning before held-out
	recognisers map[string]func(results.Finding) bool
	warnings    []string
}

func newBenchmark(bugs []results.Bug, runs []study.Brief) (*benchmark, error) {
	b := &benchmark{recognisers: map[string]func(results.Finding) bool{}}
	for _, bug := range bugs {
		if earlier, twice := b.bug(bug.ID); twice {
			if earlier.Signatures != bug.Signatures || earlier.IgnoreByzantine != bug.IgnoreByzantine || earlier.With != bug.With || earlier.Without != bug.Without {
				return nil, exit.Inputf("two %s files recognise bug %s by different signatures; analyse their folders apart", results.Bugs.File(), bug.ID)
			}
			continue
		}
		recognise, err := bug.Recogniser()
		if err != nil {
			return nil, exit.Inputf("%s: %w", results.Bugs.File(), err)
		}
		b.bugs, b.recognisers[bug.ID] = append(b.bugs, bug), recognise
	}
	slices.SortFunc(b.bugs, func(x, y results.Bug) int {
		return cmp.Or(cmp.Compare(origin(x), origin(y)), cmp.Compare(half(y), half(x)), cmp.Compare(x.System, y.System), cmp.Compare(x.ID, y.ID))
	})
	for _, run := range runs {
		warning := fmt.Sprintf("Rounds to bug %s are not shown: no %s describes it. Analyse the whole folder of its experiment.", run.Bug, results.Bugs.File())
		if run.Bug != "" && !b.knows(run.Bug) && !slices.Contains(b.warnings, warning) {
			b.warnings = append(b.warnings, warning)
		}
	}
	return b, nil
}

func origin(bug results.Bug) string {
	if bug.Seeded {
		return "seeded"
	}
	return "real"
}

func half(bug results.Bug) string {
	if bug.HeldOut {
		return "held-out"
	}
	return "tuning"
}

// provenance is the origin, with all that a reader must know before counting the bug.
func provenance(bug results.Bug) string {
	text := origin(bug)
	if bug.PutBack {
		text += ", put back"
	}
	if bug.Oracles != "" {
		text += ", opt-in oracle"
	}
	if !bug.IgnoreByzantine {
		text += ", forged term"
	}
	return text
}

func bugTitle(bug results.Bug) string {
	return fmt.Sprintf("%s (%s, %s)", bug.ID, provenance(bug), half(bug))
}

func (b *benchmark) bug(id string) (results.Bug, bool) {
	for _, bug := range b.bugs {
		if bug.ID == id {
			return bug, true
		}
	}
	return results.Bug{}, false
}

func (b *benchmark) knows(id string) bool { return b.recognisers[id] != nil }

// title is the trait that names a run's bug, and says whether it is seeded.
func (b *benchmark) title(run study.Brief) string {
	if bug, known := b.bug(run.Bug); known {
		return bugTitle(bug)
	}
	return run.Bug
}

// showing returns where a run first showed its bug.
func (b *benchmark) showing(run study.Brief) (_ study.Showing, found bool) {
	for _, showing := range run.Showings {
		if b.recognisers[run.Bug](showing.Finding) {
			return showing, true
		}
	}
	return study.Showing{}, false
}

// observe returns the round in which a run found its bug, or else its length, censored.
func (b *benchmark) observe(run study.Brief) stats.Observation {
	if showing, found := b.showing(run); found {
		return stats.Observation{Value: float64(showing.Round)}
	}
	return stats.Observation{Value: float64(len(run.Distinct)), Censored: true}
}

// minutes is observe by the clock.
func (b *benchmark) minutes(run study.Brief) stats.Observation {
	if showing, found := b.showing(run); found {
		return stats.Observation{Value: showing.Elapsed / 60}
	}
	return stats.Observation{Value: run.Seconds / 60, Censored: true}
}

func (b *benchmark) observeAll(e entry) (runs []stats.Observation, found int) {
	for _, run := range e.runs {
		o := b.observe(run)
		if runs = append(runs, o); !o.Censored {
			found++
		}
	}
	return runs, found
}

func (b *benchmark) contests(runs []study.Brief) []contest {
	runs = slices.DeleteFunc(slices.Clone(runs), func(r study.Brief) bool { return !b.knows(r.Bug) })
	return contests(runs, grouping{[]trait{b.title, profile}, []trait{target, nodes}}, grouping{[]trait{strategy}, []trait{plan, pointsFrom, faults, network, search}})
}
