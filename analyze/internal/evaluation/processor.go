package evaluation

import (
	"fmt"
	"slices"

	"conan.example/conan/analyze/internal/stats"
	"conan.example/conan/analyze/internal/study"
	"conan.example/conan/analyze/internal/table"
)

// effort sums an entry's processor seconds, each run's up to its find.
func (b *benchmark) effort(e entry) (total stats.Effort) {
	for _, run := range e.runs {
		if showing, found := b.showing(run); found {
			total.Spent, total.Finds = total.Spent+showing.CPU, total.Finds+1
		} else {
			total.Spent += run.CPU
		}
	}
	return total
}

// processorTables compare strategies by processor time, since a branch costs less than a round from the start.
// There are none for results that do not have that time.
func (b *benchmark) processorTables(hunts []contest) []table.Table {
	each := table.Table{
		Name: "cpu-to-bug", Title: "Processor seconds to each bug",
		Header: []string{"Bug", "Strategy", "Seconds spent", "Finds", "Seconds a find"},
		Notes:  []string{`Each run starts afresh, and stops at its find. With no find, ">" marks all the time spent as a lower bound.`},
	}
	// Only ratios of one strategy, in one plan, profile and half, are summed up together.
	type group struct{ label, plan, profile, half string }
	pairs, groups := map[group][][2]stats.Effort{}, []group{}
	for _, c := range hunts {
		for _, e := range c.entries {
			if slices.ContainsFunc(e.runs, func(r study.Brief) bool { return r.CPU == 0 }) {
				continue
			}
			effort := b.effort(e)
			each.Add(c.title, e.withUnfinished(), fmt.Sprintf("%.0f", effort.Spent), effort.Finds, estimate{value: effort.PerFind(), tooLow: effort.Finds == 0}.format("%.0f"))
			conan := slices.IndexFunc(c.entries, func(other entry) bool {
				return other.runs[0].Strategy == "conan" && other.runs[0].Plan == e.runs[0].Plan
			})
			if conan < 0 || e.runs[0].Strategy == "conan" {
				continue
			}
			own := b.effort(c.entries[conan])
			if own.Spent == 0 {
				continue // its results do not have that time
			}
			if own.Finds == 0 && effort.Finds == 0 {
				continue // the ratio could be anything
			}
			bug, _ := b.bug(c.sample().Bug)
			g := group{e.labelWithinPlan(), e.runs[0].Plan, c.sample().Profile, half(bug)}
			if pairs[g] = append(pairs[g], [2]stats.Effort{effort, own}); len(pairs[g]) == 1 {
				groups = append(groups, g)
			}
		}
	}
	if len(each.Rows) == 0 {
		return nil
	}
	summary := table.Table{
		Name: "cpu-summary", Title: "How many times more processor time than Conan each strategy needs",
		Header: []string{"Strategy", "Plan", "Profile", "Half", "Bugs", "Finds", "Conan's finds", "Geometric mean", "95% interval"},
		Notes: []string{
			"The interval takes finds to come at a steady rate. A bug that one side never found counts as one find there, which makes the mean a bound. A bug that neither found is left out.",
		},
	}
	for _, g := range groups {
		var ratio estimate
		var finds, own int
		for _, pair := range pairs[g] {
			ratio.tooLow, ratio.tooHigh = ratio.tooLow || pair[0].Finds == 0, ratio.tooHigh || pair[1].Finds == 0
			finds, own = finds+pair[0].Finds, own+pair[1].Finds
		}
		var low, high float64
		ratio.value, low, high = stats.EffortRatio(pairs[g])
		interval := estimate{value: low, tooHigh: ratio.tooHigh}.limit() + " to " + estimate{value: high, tooLow: ratio.tooLow}.limit()
		summary.Add(g.label, g.plan, g.profile, g.half, len(pairs[g]), finds, own, ratio.format("%.2f×"), interval)
	}
	if len(groups) == 0 {
		return []table.Table{each}
	}
	return []table.Table{each, summary}
}

// limit shows one end of an interval, which is not known if censoring may have moved it outwards.
func (e estimate) limit() string {
	if e.tooLow || e.tooHigh {
		return "unknown"
	}
	return fmt.Sprintf("%.2f", e.value)
}
