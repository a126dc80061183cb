package evaluation

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"

	"conan.example/conan/analyze/internal/stats"
	"conan.example/conan/analyze/internal/study"
	"conan.example/conan/analyze/internal/table"
	"conan.example/conan/internal/results"
)

func huntsOf(bug results.Bug, hunts []contest) []contest {
	return slices.DeleteFunc(slices.Clone(hunts), func(c contest) bool { return c.sample().Bug != bug.ID })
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
		Header:         []string{"System", "Bug", "Origin", "Half", "Depth", "Source", "Description", "Sequence length", "Setting"},
		TooWideToPrint: []string{"Source", "Description"},
		Notes: []string{
			`A cell gives the runs that found the bug, and the median minutes and rounds to it, building aside. A run that missed it counts as a bound, so ">" marks a median that too few runs reached.`,
			"A seeded bug was planted for the benchmark. One that is put back is real, and built by editing a later release. " + halvesNote,
			"An opt-in oracle asks for more than the system promises. A forged term is outside Raft's fault model, and a round with one counts only for a bug so marked.",
			"Sequence length counts the faults that replay the bug. Jepsen-style is our imitation of Jepsen's nemesis; the paper ran Jepsen itself.",
			"The last column gives the bug's number in the paper, the length of its sequence there, and whether Jepsen found it.",
		},
	}
	for _, name := range strategies {
		out.Header = append(out.Header, study.StrategyTitle(name))
	}
	out.Header = append(out.Header, "Paper")
	for _, bug := range b.bugs {
		own := huntsOf(bug, hunts)
		if len(own) == 0 {
			own = []contest{{}}
		}
		for _, c := range own {
			setting := strings.TrimPrefix(c.title, bugTitle(bug)+", ")
			row := []any{bug.System, bug.ID, provenance(bug), half(bug), blankIfZero(int(bug.Depth)), bug.Source, bug.Description, bug.SequenceLength, setting}
			for _, name := range strategies {
				row = append(row, b.foundBy(c, name))
			}
			out.Add(append(row, paperBugNumbered(bug.PaperNumber).outcome())...)
		}
	}
	for _, bug := range b.onlyInPaper() {
		row := []any{bug.system, bug.issue, "paper only", "", "", "", bug.description, "", ""}
		out.Add(append(append(row, slices.Repeat([]any{notMeasured}, len(strategies))...), bug.outcome())...)
	}
	return out
}

// paperTables are Tables IV and V as the paper has them: only its bugs, and only runs under its profile.
func (b *benchmark) paperTables(hunts []contest, runs []study.Brief) []table.Table {
	paper := *b
	paper.bugs = slices.DeleteFunc(slices.Clone(b.bugs), func(bug results.Bug) bool { return bug.PaperNumber == 0 })
	slices.SortFunc(paper.bugs, func(x, y results.Bug) int { return cmp.Compare(x.PaperNumber, y.PaperNumber) })
	outside := []string{"Half", "Depth", "Source", "Setting", "Other faults"}
	// Figure 10 has the other strategies.
	for _, name := range []string{"no-feedback", "random", "bruteforce", study.DefaultBesidePaper} {
		outside = append(outside, study.StrategyTitle(name))
	}
	tables := []table.Table{
		paper.tableIV(underPaperProfile(hunts)),
		paper.tableV(slices.DeleteFunc(slices.Clone(runs), func(r study.Brief) bool { return r.Profile != paperProfile })),
	}
	for i, t := range tables {
		t.Name, t.Title = t.Name+"-paper", t.Title+", for the paper's bugs and profile"
		tables[i] = t.Without(outside...)
	}
	return tables
}

func blankIfZero(count int) any {
	if count == 0 {
		return ""
	}
	return count
}

func (b *benchmark) foundBy(c contest, strategy string) string {
	var cells []string
	for _, e := range c.entries {
		if e.runs[0].Strategy != strategy {
			continue
		}
		rounds, found := b.observeAll(e)
		var minutes []stats.Observation
		for _, run := range e.runs {
			minutes = append(minutes, b.minutes(run))
		}
		middle := stats.Median(minutes)
		cells = append(cells, fmt.Sprintf("%d of %d%s: %s, round %s", found, len(e.runs), strings.TrimPrefix(e.withUnfinished(), study.StrategyTitle(strategy)),
			estimate{value: middle.Value, tooLow: middle.Censored}.format("%.1f min"), median(rounds)))
	}
	return cmp.Or(strings.Join(cells, "; "), notMeasured)
}

// tally sums Table IV up.
func (b *benchmark) tally(hunts []contest) table.Table {
	out := table.Table{
		Name: "table4-summary", Title: "How many bugs each strategy found",
		Header: []string{"Origin", "Half", "Setting", "Plan", "Strategy", "Bugs hunted", "Found in most runs", "Found in any run"},
	}
	type counts struct{ hunted, mostly, ever int }
	var keys [][5]string
	sums := map[[5]string]*counts{}
	for _, bug := range b.bugs {
		for _, c := range huntsOf(bug, hunts) {
			for _, e := range c.entries {
				key := [5]string{provenance(bug), half(bug), strings.TrimPrefix(c.title, bugTitle(bug)+", "), e.runs[0].Plan, e.labelWithinPlan()}
				if sums[key] == nil {
					keys, sums[key] = append(keys, key), &counts{}
				}
				_, found := b.observeAll(e)
				sums[key].hunted++
				sums[key].ever += min(1, found)
				if 2*found > len(e.runs) {
					sums[key].mostly++
				}
			}
		}
	}
	slices.SortStableFunc(keys, func(x, y [5]string) int { return cmp.Compare(x[3], y[3]) })
	for _, key := range keys {
		out.Add(key[0], key[1], key[2], key[3], key[4], sums[key].hunted, sums[key].mostly, sums[key].ever)
	}
	if len(keys) == 0 {
		out.Add(notMeasured)
	}
	return out
}

func (b *benchmark) tableV(runs []study.Brief) table.Table {
	out := table.Table{
		Name: "table5", Title: "Table V. The faults that trigger each bug",
		Header: []string{"Bug", "Origin", "Half", "Conan's runs that found it"},
		Notes: []string{
			"Faults i to iii act on a message, and iv to vi on a node. Each count is of Conan's runs in which that fault fired in the round that showed the bug.",
			"Those rounds were not shrunk, so some of their faults are bystanders. The sequence that replays the bug was written for the benchmark.",
		},
	}
	for i, kind := range paperFaults {
		out.Header = append(out.Header, paperFaultNumerals[i]+" "+kind)
	}
	out.Header = append(out.Header, "Other faults", "Replayed by", "Paper")
	for _, bug := range b.bugs {
		found, fired := b.firedAt(bug, runs)
		row := []any{bug.ID, provenance(bug), half(bug), found}
		for _, kind := range paperFaults {
			row = append(row, blankIfZero(fired[kind]))
			delete(fired, kind)
		}
		var others []string
		for _, kind := range slices.Sorted(maps.Keys(fired)) {
			others = append(others, fmt.Sprint(kind, " ", fired[kind]))
		}
		out.Add(append(row, strings.Join(others, ", "), strings.ReplaceAll(bug.Faults, ",", ", "), paperBugNumbered(bug.PaperNumber).triggers())...)
	}
	for _, bug := range b.onlyInPaper() {
		row := append([]any{bug.system + " " + bug.issue, "paper only", "", notMeasured}, slices.Repeat([]any{""}, len(paperFaults)+2)...)
		out.Add(append(row, bug.triggers())...)
	}
	return out
}

// firedAt says how many of Conan's runs found the bug, and in how many of those each kind of fault had a part.
func (b *benchmark) firedAt(bug results.Bug, runs []study.Brief) (foundIn string, fired map[string]int) {
	fired = map[string]int{}
	hunted, found := 0, 0
	for _, run := range runs {
		if run.Bug != bug.ID || run.Strategy != "conan" {
			continue
		}
		hunted++
		if showing, shown := b.showing(run); shown {
			found++
			for _, kind := range slices.Compact(slices.Sorted(slices.Values(showing.Faults))) {
				fired[kind]++
			}
		}
	}
	if hunted == 0 {
		return notMeasured, fired
	}
	return fmt.Sprintf("%d of %d", found, hunted), fired
}

func (b *benchmark) onlyInPaper() []paperBug {
	return slices.DeleteFunc(slices.Clone(paperBugs), func(p paperBug) bool {
		return slices.ContainsFunc(b.bugs, func(bug results.Bug) bool { return bug.PaperNumber == p.number })
	})
}
