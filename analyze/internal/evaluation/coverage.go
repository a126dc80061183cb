package evaluation

import (
	"fmt"
	"math"
	"slices"

	"conan.example/conan/analyze/internal/figure"
	"conan.example/conan/analyze/internal/report"
	"conan.example/conan/analyze/internal/stats"
	"conan.example/conan/analyze/internal/study"
	"conan.example/conan/analyze/internal/table"
	"conan.example/conan/internal/progress"
)

// A measure is a run's value after each of its rounds.
type measure struct {
	name string
	of   func(study.Brief) []float64
}

var (
	distinct   = measure{"Distinct points reached", func(r study.Brief) []float64 { return r.Distinct }}
	cumulative = measure{"Points triggered, cumulative", func(r study.Brief) []float64 { return r.Cumulative }}
)

const bandCaption = "A line is the mean of its runs, up to the end of the shortest, in its 95% confidence band, which the axis may cut off. A single run has no band."

func coverageContests(runs []study.Brief) []contest {
	all := contests(runs, grouping{[]trait{target, profile, nodes}, []trait{patch, pointsFrom, pointSet}}, grouping{[]trait{strategy}, []trait{plan, faults, network, search}})
	for i, c := range all {
		all[i] = c.preferFinished()
	}
	return all
}

func coverageSection(all []contest) report.Section {
	fig := &figure.Figure{Name: "figure7", Title: "Figure 7. State change points triggered over rounds.", Caption: bandCaption + "\n" + paperFigure7, Columns: 2}
	tab := table.Table{
		Name: "figure7-statistics", Title: "Coverage at the last round that all runs reached",
		Header: slices.Concat([]string{"Build", "Measure", "Round", "Strategy", "Runs", "Median", "Mean"}, comparisonHeader),
		Notes: []string{
			"U, p and A12 compare the first strategy of each group with the row's. A12 above 0.5 means that the first reached more. A mean has its 95% confidence interval.",
			paperFigure7,
		},
	}
	for _, c := range all {
		if sample := c.sample(); sample.Replace != "" && sample.Bug == "" {
			c.title = "Patched " + c.title
		}
		reached, triggered := c.curves(distinct), c.curves(cumulative)
		reached.Y += fmt.Sprint(", of ", c.sample().PointsTotal)
		reached.Limit, triggered.LegendOnTop = float64(c.sample().PointsTotal), true
		fig.Panels = append(fig.Panels, reached, triggered)
		c.compareAtEnd(&tab, distinct)
		c.compareAtEnd(&tab, cumulative)
	}
	if len(all) == 0 {
		fig.Caption = "Not measured: these results have no coverage campaign. " + paperFigure7
		tab.Add(notMeasured)
	}
	return report.Section{Title: "Coverage", Figure: fig, Tables: []table.Table{tab}}
}

// preferFinished leaves out the unfinished runs of an entry that has others, since they would cut its curve
// short. The label says what was done.
func (c contest) preferFinished() contest {
	c.entries = slices.Clone(c.entries)
	for i := range c.entries {
		e := &c.entries[i]
		finished := slices.DeleteFunc(slices.Clone(e.runs), func(r study.Brief) bool { return !r.Finished })
		if len(finished) == 0 {
			e.label += ", unfinished"
		} else if left := len(e.runs) - len(finished); left > 0 {
			e.label, e.runs = fmt.Sprintf("%s, without %d unfinished", e.label, left), finished
		}
	}
	return c
}

func (c contest) curves(m measure) figure.Curves {
	panel := figure.Curves{Title: c.title, Y: m.name}
	for _, e := range c.entries {
		curve := figure.Curve{Label: fmt.Sprintf("%s (%s)", e.label, progress.Count(len(e.runs), "run")), Color: e.color}
		for _, run := range e.runs {
			curve.Runs = append(curve.Runs, m.of(run))
		}
		panel.Curves = append(panel.Curves, curve)
	}
	return panel
}

// commonRounds is the last round that every run of the contest has.
func (c contest) commonRounds() int {
	round := math.MaxInt
	for _, e := range c.entries {
		for _, run := range e.runs {
			round = min(round, len(run.Distinct))
		}
	}
	return round
}

func (e entry) valuesAt(m measure, round int) (values []float64) {
	for _, run := range e.runs {
		values = append(values, m.of(run)[round-1])
	}
	return values
}

// compareAtEnd adds a row for each entry, at the last round that all runs have.
func (c contest) compareAtEnd(tab *table.Table, m measure) {
	round := c.commonRounds()
	var first []stats.Observation
	for i, e := range c.entries {
		values := e.valuesAt(m, round)
		row := []any{c.title, m.name, round, e.label, len(values), median(stats.Exact(values)), meanWithMargin(values, 1)}
		if i == 0 {
			first = stats.Exact(values)
		} else {
			row = append(row, comparison(first, stats.Exact(values))...)
		}
		tab.Add(row...)
	}
}
