package evaluation

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"conan.example/conan/analyze/internal/stats"
	"conan.example/conan/analyze/internal/study"
	"conan.example/conan/analyze/internal/table"
	"conan.example/conan/internal/exit"
	"conan.example/conan/results"
)

// A benchmark is the known bugs, and the way to tell when a run found one.
type benchmark struct {
	bugs        []results.Bug // real before seeded
	recognisers map[string]func(results.Finding) bool
	warnings    []string
}

func newBenchmark(bugs []results.Bug, runs []study.Run) (*benchmark, error) {
	b := &benchmark{recognisers: map[string]func(results.Finding) bool{}}
	for _, bug := range bugs {
		if earlier, twice := b.bug(bug.ID); twice {
			if earlier.Signatures != bug.Signatures || earlier.IgnoreByzantine != bug.IgnoreByzantine {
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
		return cmp.Or(cmp.Compare(origin(x), origin(y)), cmp.Compare(x.System, y.System), cmp.Compare(x.ID, y.ID))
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

func bugTitle(bug results.Bug) string { return fmt.Sprintf("%s (%s)", bug.ID, origin(bug)) }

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
func (b *benchmark) title(run study.Run) string {
	if bug, known := b.bug(run.Bug); known {
		return bugTitle(bug)
	}
	return run.Bug
}

// observe returns the round in which a run found its bug, or else its length, censored.
func (b *benchmark) observe(run study.Run) stats.Observation {
	if at := slices.IndexFunc(run.Findings, b.recognisers[run.Bug]); at >= 0 {
		return stats.Observation{Value: float64(run.Findings[at].Round)}
	}
	return stats.Observation{Value: float64(len(run.Distinct)), Censored: true}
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

func (b *benchmark) contests(runs []study.Run) []contest {
	runs = slices.DeleteFunc(slices.Clone(runs), func(r study.Run) bool { return !b.knows(r.Bug) })
	return contests(runs, grouping{[]trait{b.title, profile}, []trait{target, nodes}}, grouping{[]trait{strategy}, []trait{plan, pointsFrom, faults, network, search}})
}

// tableIV has a row for each bug and profile, and a column for each strategy that hunted any bug.
func (b *benchmark) tableIV(hunts []contest) table.Table {
	strategies := []string{"conan", "jepsen"}
	for _, c := range hunts {
		for _, e := range c.entries {
			strategies = append(strategies, e.runs[0].Strategy)
		}
	}
	slices.SortFunc(strategies, func(x, y string) int { return cmp.Or(study.StrategyRank(x)-study.StrategyRank(y), cmp.Compare(x, y)) })
	strategies = slices.Compact(strategies)

	out := table.Table{
		Name: "table4", Title: "Table IV. The bugs, and how many runs of each strategy found them",
		Header: []string{"System", "Bug", "Origin", "Source", "Description", "Sequence length", "Setting"},
		Notes: []string{
			"Our hunts leave out the term fault unless the bug needs it, since a forged term can break safety without any bug.",
			"A seeded bug was planted for the benchmark. Jepsen-style is our imitation of Jepsen's nemesis; the paper ran Jepsen itself.",
			"The last column gives the bug's number in the paper, the length of its sequence there, and whether Jepsen found it.",
		},
	}
	for _, name := range strategies {
		out.Header = append(out.Header, study.StrategyTitle(name))
	}
	out.Header = append(out.Header, "Paper")
	for _, bug := range b.bugs {
		own := slices.DeleteFunc(slices.Clone(hunts), func(c contest) bool { return c.sample().Bug != bug.ID })
		if len(own) == 0 {
			own = []contest{{}}
		}
		for _, c := range own {
			setting := strings.TrimPrefix(c.title, bugTitle(bug)+", ")
			row := []any{bug.System, bug.ID, origin(bug), bug.Source, bug.Description, bug.SequenceLength, setting}
			for _, name := range strategies {
				row = append(row, b.foundBy(c, name))
			}
			out.Add(append(row, paperBugNumbered(bug.PaperNumber).outcome())...)
		}
	}
	for _, bug := range b.onlyInPaper() {
		row := []any{bug.system, bug.issue, "paper only", "", bug.description, "", ""}
		out.Add(append(append(row, slices.Repeat([]any{notMeasured}, len(strategies))...), bug.outcome())...)
	}
	return out
}

func (b *benchmark) foundBy(c contest, strategy string) string {
	var cells []string
	for _, e := range c.entries {
		if e.runs[0].Strategy == strategy {
			_, found := b.observeAll(e)
			cells = append(cells, fmt.Sprintf("%d of %d%s", found, len(e.runs), strings.TrimPrefix(e.withUnfinished(), study.StrategyTitle(strategy))))
		}
	}
	return cmp.Or(strings.Join(cells, "; "), notMeasured)
}

func (b *benchmark) tableV() table.Table {
	out := table.Table{
		Name: "table5", Title: "Table V. The faults that trigger each bug",
		Header: []string{"Bug", "Origin"},
		Notes:  []string{"Faults i to iii act on a message, and iv to vi on a node. Ours are those of the one sequence that replays the bug; others may trigger it too."},
	}
	for i, kind := range paperFaults {
		out.Header = append(out.Header, paperFaultNumerals[i]+" "+kind)
	}
	out.Header = append(out.Header, "Other faults", "Paper")
	for _, bug := range b.bugs {
		kinds := strings.FieldsFunc(bug.Faults, func(r rune) bool { return r == ',' || r == ' ' })
		row := []any{bug.ID, origin(bug)}
		for _, kind := range paperFaults {
			row = append(row, map[bool]string{true: "yes"}[slices.Contains(kinds, kind)])
		}
		others := slices.DeleteFunc(kinds, func(kind string) bool { return slices.Contains(paperFaults, kind) })
		out.Add(append(row, strings.Join(slices.Compact(slices.Sorted(slices.Values(others))), ", "), paperBugNumbered(bug.PaperNumber).triggers())...)
	}
	for _, bug := range b.onlyInPaper() {
		row := append([]any{bug.system + " " + bug.issue, "paper only, " + notMeasured}, slices.Repeat([]any{""}, len(paperFaults)+1)...)
		out.Add(append(row, bug.triggers())...)
	}
	return out
}

func (b *benchmark) onlyInPaper() []paperBug {
	return slices.DeleteFunc(slices.Clone(paperBugs), func(p paperBug) bool {
		return slices.ContainsFunc(b.bugs, func(bug results.Bug) bool { return bug.PaperNumber == p.number })
	})
}
