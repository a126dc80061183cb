// Package evaluation works out each table and figure of the paper's evaluation from runs, with the paper's
// values beside them. It may import the other packages under analyze, results, and the helpers under internal.
package evaluation

import (
	"cmp"
	"fmt"
	"math"
	"slices"

	"conan.example/conan/analyze/internal/report"
	"conan.example/conan/analyze/internal/stats"
	"conan.example/conan/analyze/internal/study"
	"conan.example/conan/analyze/internal/table"
	"conan.example/conan/internal/results"
)

const notMeasured = "not measured"

// Evaluate returns everything that the index shows, but for its summary and the paths of reports.
func Evaluate(found *study.Study, runs []study.Brief) (report.Index, error) {
	bench, err := newBenchmark(found.Bugs, runs)
	if err != nil {
		return report.Index{}, err
	}
	var coverageRuns, bugRuns, pointRuns []study.Brief
	for _, run := range runs {
		switch {
		case len(run.Distinct) == 0:
		case run.Untested():
			why := cmp.Or(run.WhyUntested, fmt.Sprintf("could not test: %d of its %d rounds were inconclusive, and it found nothing", run.Inconclusive, len(run.Distinct)))
			bench.warnings = append(bench.warnings, fmt.Sprintf("%s is left out of the comparisons, since it %s.", run.Name(), why))
		case run.Experiment == results.PointsExperiment:
			pointRuns = append(pointRuns, run)
		case run.Bug != "" && run.Experiment != results.CoverageExperiment:
			bugRuns = append(bugRuns, run)
		default:
			coverageRuns = append(coverageRuns, run)
		}
	}
	coverageRuns, bugRuns = besidePaper(coverageRuns), besidePaper(bugRuns)
	coverage, hunts := coverageContests(coverageRuns), bench.contests(bugRuns)
	timed := timingsOf(found)
	return report.Index{
		Warnings: bench.warnings,
		Sections: slices.Concat([]report.Section{
			bench.claimsSection(coverage, hunts, runs, timed),
			coverageSection(coverage),
		}, bench.roundsSections(hunts), []report.Section{
			{Title: "The paper's bugs", Tables: bench.paperTables(hunts, bugRuns)},
			{Title: "All bugs of the benchmark", Tables: []table.Table{bench.tableIV(hunts), bench.tally(hunts), bench.tableV(bugRuns)}},
			pointsSection(pointRuns, bench),
			{Title: "Overhead", Tables: []table.Table{tableVI(timed), linesTable(runs)}},
			{Title: "Background", Tables: []table.Table{tableIII(found, runs), tableI()}},
		}),
		Campaigns: campaignsTable(runs, bench),
	}, nil
}

func campaignsTable(runs []study.Brief, bench *benchmark) table.Table {
	out := table.Table{Name: "campaigns", Title: "Campaigns", Header: []string{
		"Campaign", "Experiment", "Target", "Strategy", "Profile", "State", "Rounds", "Inconclusive", "Points reached", "Points", "Findings", "Bug", "Found in round", "Folder",
	}}
	for _, run := range runs {
		state, round := "unfinished", ""
		if run.Untested() {
			state = "could not test"
		} else if run.Finished {
			state = "finished"
		}
		if bench.knows(run.Bug) {
			if o := bench.observe(run); !o.Censored {
				round = number(o.Value)
			}
		}
		out.Add(run.ID, run.Experiment, run.Target, study.StrategyTitle(run.Strategy), run.Profile, state, len(run.Distinct),
			run.Inconclusive, run.Reached(), run.PointsTotal, run.Causes, run.Bug, round, run.Dir)
	}
	return out
}

// number shows a count, or a median of counts.
func number(x float64) string {
	if x == math.Trunc(x) {
		return fmt.Sprintf("%.0f", x)
	}
	return fmt.Sprintf("%.1f", x)
}

func median(runs []stats.Observation) string {
	m := stats.Median(runs)
	if m.Censored {
		return "> " + number(m.Value)
	}
	return number(m.Value)
}

// meanWithMargin shows a mean and its 95% confidence interval.
func meanWithMargin(values []float64, decimals int) string {
	mean, margin := stats.Mean(values)
	if math.IsNaN(margin) {
		return fmt.Sprintf("%.*f", decimals, mean)
	}
	return fmt.Sprintf("%.*f ± %.*f", decimals, mean, decimals, margin)
}

var comparisonHeader = []string{"U", "p", "A12"}

// comparison returns the cells under comparisonHeader. A12 is the chance that a run of a is higher than one of b.
func comparison(a, b []stats.Observation) []any {
	c := stats.Compare(a, b)
	p := fmt.Sprintf("%.3f", c.P)
	if c.P < 0.001 {
		p = "< 0.001"
	}
	return []any{number(c.U), p, fmt.Sprintf("%.2f", c.A12)}
}
