package evaluation

import (
	"slices"

	"conan.example/conan/analyze/internal/figure"
	"conan.example/conan/analyze/internal/report"
	"conan.example/conan/analyze/internal/study"
	"conan.example/conan/analyze/internal/table"
)

var ownShare = measure{"Own points reached (%)", func(r study.Brief) []float64 {
	shares := make([]float64, len(r.Distinct))
	for i, reached := range r.Distinct {
		shares[i] = 100 * reached / float64(max(1, r.PointsTotal))
	}
	return shares
}}

// pointsSection compares campaigns that different points steer. Their counts of points have no common scale,
// so it uses shares, and rounds to a bug.
func pointsSection(runs []study.Brief, bench *benchmark) report.Section {
	const caveat = "Each build has its own points, so a higher share need not be a better search. Rounds to a bug are the common measure. The paper has no such comparison."
	fig := &figure.Figure{
		Name: "points", Title: "Campaigns steered by different points.", Columns: 2,
		Caption: caveat,
	}
	shares := table.Table{
		Name: "points-share", Title: "Share of own points reached, at the last round that all runs reached",
		Header: slices.Concat([]string{"Build", "Measure", "Round", "Points", "Runs", "Median", "Mean"}, comparisonHeader),
		Notes:  []string{caveat, "U, p and A12 compare the first row of each group with the others. A12 above 0.5 means that the first reached more."},
	}
	rounds := roundsTable("points-bugs", "Rounds to each bug, by the points that steer", "Points")
	panels := grouping{[]trait{target, bench.title, strategy, profile, nodes}, []trait{patch}}
	for _, c := range contests(runs, panels, grouping{[]trait{pointsFrom}, []trait{pointSet, plan, faults, network, search}}) {
		finished := c.preferFinished()
		finished.compareAtEnd(&shares, ownShare)
		// A hunt gets no curves, since they would end with the run that found the bug soonest.
		if bench.knows(c.sample().Bug) {
			fig.Panels = append(fig.Panels, bench.strips(c))
			bench.compareRounds(&rounds, c)
			continue
		}
		panel := finished.curves(ownShare)
		panel.Top, panel.Limit = 100, 100
		fig.Panels = append(fig.Panels, panel)
		fig.Caption = caveat + " " + bandCaption
	}
	if len(fig.Panels) == 3 {
		fig.Columns = 3
	}
	if len(runs) == 0 {
		fig.Caption = "Not measured: these results have no campaign of the points experiment."
		shares.Add(notMeasured)
	}
	if len(rounds.Rows) == 0 {
		rounds.Add(notMeasured)
	} else {
		fig.Caption += " " + stripCaption
	}
	return report.Section{Title: "LLM points and static points", Figure: fig, Tables: []table.Table{shares, rounds}}
}
