package evaluation

import (
	"cmp"
	"fmt"
	"slices"

	"gonum.org/v1/gonum/stat"

	"conan.example/conan/analyze/internal/figure"
	"conan.example/conan/analyze/internal/report"
	"conan.example/conan/analyze/internal/stats"
	"conan.example/conan/analyze/internal/study"
	"conan.example/conan/analyze/internal/table"
)

const stripCaption = "A dot is a run that found the bug, and a triangle one that stopped without it. A bar is the Kaplan-Meier median, where enough runs found the bug to give one. Under each name: how many runs found it. " + halvesNote

const halvesNote = `The default search was tuned on the bugs marked "tuning". Those marked "held-out" were not used for tuning, but we knew them when we wrote the search.`

const namesNote = `"Conan" is the default search under the default profile, and the paper's algorithm under the paper's profile. "without-X" is the default search less one part, and "plan X" names the plan that a run is from.`

// roundsSections has Figure 10 and its statistics. If the results repeat the paper's own experiment, the figure shows
// only that, and the other bugs get a second one.
func (b *benchmark) roundsSections(hunts []contest) []report.Section {
	// Table IV has the bugs that only one strategy hunted.
	if compared := slices.DeleteFunc(slices.Clone(hunts), func(c contest) bool { return len(c.entries) == 1 }); len(compared) > 0 {
		hunts = compared
	}
	shown, others := b.splitByPaper(hunts)
	if len(shown) == 0 {
		shown, others = others, nil
	}
	fig := b.roundsFigure("figure10", "Figure 10. Rounds to each bug, by strategy.", shown)
	fig.Caption += "\n" + paperFigure10
	tab := roundsTable("figure10-statistics", "Rounds to each bug", "Strategy")
	for _, c := range slices.Concat(shown, others) {
		b.compareRounds(&tab, c)
	}
	if len(hunts) == 0 {
		fig.Caption = "Not measured: these results have no campaign on a benchmark bug. " + paperFigure10
		tab.Add(notMeasured)
	}
	sections := []report.Section{{Title: "Rounds to each bug", Figure: fig, Tables: append([]table.Table{tab, b.speedups(hunts)}, b.processorTables(hunts)...)}}
	if len(others) > 0 {
		fig := b.roundsFigure("figure10-others", "Rounds to each bug, by strategy, in experiments that the paper does not have.", others)
		sections = append(sections, report.Section{Title: "Rounds to each bug, in other experiments", Figure: fig})
	}
	return sections
}

// splitByPaper sets apart the hunts for the paper's bugs under its profile, and puts them in the paper's order.
func (b *benchmark) splitByPaper(hunts []contest) (papers, others []contest) {
	for _, c := range hunts {
		if b.paperNumber(c) > 0 {
			papers = append(papers, c)
		} else {
			others = append(others, c)
		}
	}
	slices.SortStableFunc(papers, func(x, y contest) int { return cmp.Compare(b.paperNumber(x), b.paperNumber(y)) })
	return papers, others
}

// paperNumber is 0 unless the contest is for one of the paper's bugs, under its profile.
func (b *benchmark) paperNumber(c contest) int {
	if c.sample().Profile != paperProfile {
		return 0
	}
	bug, _ := b.bug(c.sample().Bug)
	return int(bug.PaperNumber)
}

func (b *benchmark) roundsFigure(name, title string, hunts []contest) *figure.Figure {
	fig := &figure.Figure{Name: name, Title: title, Caption: stripCaption + " " + namesNote, Columns: 3}
	if len(hunts) == 4 {
		fig.Columns = 2
	}
	for _, c := range hunts {
		panel := b.strips(c)
		if number := b.paperNumber(c); number > 0 {
			panel.Title = fmt.Sprintf("#%d: %s", number, panel.Title)
		}
		fig.Panels = append(fig.Panels, panel)
	}
	return fig
}

// withUnfinished returns the entry's label, with its count of unfinished runs if it has any.
func (e entry) withUnfinished() string {
	if n := len(slices.DeleteFunc(slices.Clone(e.runs), func(r study.Brief) bool { return r.Finished })); n > 0 {
		return fmt.Sprintf("%s (%d unfinished)", e.label, n)
	}
	return e.label
}

func (b *benchmark) strips(c contest) figure.Strips {
	panel := figure.Strips{Title: c.title, Y: "Rounds to the bug"}
	for _, e := range c.entries {
		runs, _ := b.observeAll(e)
		panel.Strips = append(panel.Strips, figure.Strip{Label: e.withUnfinished(), Color: e.color, Runs: runs})
	}
	return panel
}

func roundsTable(name, title, entries string) table.Table {
	return table.Table{
		Name: name, Title: title,
		Header: slices.Concat([]string{"Bug", entries, "Runs", "Found", "Median", "Mean", "Ratio"}, comparisonHeader),
		Notes: []string{
			`A run that stopped without the bug is censored. It counts with the rounds that it ran, so ">" marks a lower bound and "<" an upper one.`,
			"Ratio is the row's mean over that of the group's first row, and is unknown when both are bounds. U, p and A12 compare the same two. A12 above 0.5 means that the first found the bug sooner.",
		},
	}
}

func (b *benchmark) compareRounds(tab *table.Table, c contest) {
	first, _ := b.observeAll(c.entries[0])
	for i, e := range c.entries {
		runs, found := b.observeAll(e)
		mean := meanRounds(runs)
		row := []any{c.title, e.withUnfinished(), len(runs), found, median(runs), mean.format("%.1f")}
		if i > 0 {
			row = append(append(row, mean.over(meanRounds(first)).format("%.2f×")), comparison(runs, first)...)
		}
		tab.Add(row...)
	}
}

// An estimate is a value that censoring may have made too low, too high, or either.
type estimate struct {
	value           float64
	tooLow, tooHigh bool
}

func meanRounds(runs []stats.Observation) estimate {
	var mean estimate
	for _, o := range runs {
		mean = mean.plus(estimate{value: o.Value / float64(len(runs)), tooLow: o.Censored})
	}
	return mean
}

func (e estimate) plus(other estimate) estimate {
	return estimate{e.value + other.value, e.tooLow || other.tooLow, e.tooHigh || other.tooHigh}
}

func (e estimate) over(other estimate) estimate {
	return estimate{e.value / other.value, e.tooLow || other.tooHigh, e.tooHigh || other.tooLow}
}

func (e estimate) format(verb string) string {
	switch {
	case e.tooLow && e.tooHigh:
		return "unknown"
	case e.tooLow:
		verb = "> " + verb
	case e.tooHigh:
		verb = "< " + verb
	}
	return fmt.Sprintf(verb, e.value)
}

const bothKinds = "both"

// speedups sums Figure 10 up as the paper does, for each origin and half, then for each half, and then for all bugs.
func (b *benchmark) speedups(hunts []contest) table.Table {
	out := table.Table{
		Name: "figure10-summary", Title: "How many times more rounds than Conan each baseline needs",
		Header: []string{"Baseline", "Profile", "Origin", "Half", "Bugs", "Geometric mean", "Mean ratio", "Lowest ratio", "Highest ratio", "Paper's mean", "Paper's highest"},
		Notes:  []string{"The ratios are those of the table of rounds to each bug. The paper's are for its own seven bugs."},
	}
	ratios := map[[4]string][]estimate{}
	var parts, sums [][4]string
	for _, bug := range b.bugs {
		for _, c := range huntsOf(bug, hunts) {
			conan, _ := b.observeAll(c.entries[0])
			for _, e := range c.entries {
				if c.sample().Strategy != "conan" || e.runs[0].Strategy == "conan" {
					continue
				}
				key := func(origin, half string) [4]string { return [4]string{e.label, c.sample().Profile, origin, half} }
				part := key(origin(bug), half(bug))
				runs, _ := b.observeAll(e)
				ratio := meanRounds(runs).over(meanRounds(conan))
				for _, sum := range [][4]string{key(bothKinds, half(bug)), key(bothKinds, bothKinds)} {
					// A row that sums parts is wanted once it has a second one.
					if ratios[part] == nil && ratios[sum] != nil && !slices.Contains(sums, sum) {
						sums = append(sums, sum)
					}
					ratios[sum] = append(ratios[sum], ratio)
				}
				if ratios[part] == nil {
					parts = append(parts, part)
				}
				ratios[part] = append(ratios[part], ratio)
			}
		}
	}
	bruteForce := study.StrategyTitle("bruteforce")
	// By half, last name first: tuning, held-out, both.
	slices.SortStableFunc(sums, func(x, y [4]string) int { return cmp.Compare(y[3], x[3]) })
	for _, key := range slices.Concat(parts, sums) {
		row := append([]any{key[0], key[1], key[2], key[3], len(ratios[key])}, summarise(ratios[key])...)
		if key[0] == bruteForce {
			row = append(row, paperMeanSpeedup, paperHighestSpeedup)
		}
		out.Add(row...)
	}
	if !slices.ContainsFunc(parts, func(key [4]string) bool { return key[0] == bruteForce }) {
		out.Add(bruteForce, "", "", "", 0, notMeasured, notMeasured, notMeasured, notMeasured, paperMeanSpeedup, paperHighestSpeedup)
	}
	return out
}

// summarise returns the geometric mean, the mean, the lowest and the highest of ratios.
func summarise(ratios []estimate) []any {
	var sum estimate
	var values []float64
	for _, ratio := range ratios {
		sum, values = sum.plus(ratio), append(values, ratio.value)
	}
	geometric, mean := sum, sum
	geometric.value, mean.value = stat.GeometricMean(values, nil), stat.Mean(values, nil)
	byValue := func(x, y estimate) int { return cmp.Compare(x.value, y.value) }
	lowest, highest := slices.MinFunc(ratios, byValue), slices.MaxFunc(ratios, byValue)
	// Any ratio that is too high may be the lowest, and any that is too low the highest.
	lowest.tooHigh, highest.tooLow = sum.tooHigh, sum.tooLow
	return []any{geometric.format("%.2f×"), mean.format("%.2f×"), lowest.format("%.2f×"), highest.format("%.2f×")}
}
