package evaluation

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"

	"conan.example/conan/analyze/internal/study"
	"conan.example/conan/analyze/internal/table"
	"conan.example/conan/internal/results"
)

func bySystem(runs []study.Brief) map[string][]study.Brief {
	return grouping{shown: []trait{func(r study.Brief) string { return r.System }}}.split(runs)
}

// listed returns the values that a trait has among runs.
func listed(runs []study.Brief, describe trait) string {
	return strings.Join(slices.Sorted(maps.Keys(grouping{shown: []trait{describe}}.split(runs))), ", ")
}

func tableIII(found *study.Study, runs []study.Brief) table.Table {
	out := table.Table{
		Name: "table3", Title: "Table III. The systems under test",
		Header: []string{"System", "Targets", "Language", "Protocol", "Consensus library", "Points", "Campaigns", "Rounds", "Paper: system, stars, language, library"},
	}
	quote := func(p paperSystem) string {
		return strings.Join([]string{p.name, p.stars, p.language, p.library}, ", ")
	}
	systems := bySystem(runs)
	unmatched := slices.Clone(paperSystems)
	for _, name := range slices.Sorted(maps.Keys(systems)) {
		var facts results.System
		if at := slices.IndexFunc(found.Systems, func(s results.System) bool { return s.System == name }); at >= 0 {
			facts = found.Systems[at]
		}
		same := func(p paperSystem) bool { return p.name == cmp.Or(facts.PaperName, name) }
		inPaper := ""
		if at := slices.IndexFunc(paperSystems, same); at >= 0 {
			inPaper, unmatched = quote(paperSystems[at]), slices.DeleteFunc(unmatched, same)
		}
		own, rounds := systems[name], 0
		var points []int
		for _, run := range own {
			rounds, points = rounds+len(run.Distinct), append(points, run.PointsTotal)
		}
		out.Add(name, listed(own, target), cmp.Or(facts.Language, "not recorded"), cmp.Or(facts.Protocol, "not recorded"),
			listed(own, func(r study.Brief) string { return r.Library }), span(points), len(own), rounds, inPaper)
	}
	for _, p := range unmatched {
		out.Add(p.name, notMeasured, "", "", "", "", 0, 0, quote(p))
	}
	return out
}

func span(values []int) string {
	if low, high := slices.Min(values), slices.Max(values); low != high {
		return fmt.Sprintf("%d to %d", low, high)
	}
	return fmt.Sprint(values[0])
}

func linesTable(runs []study.Brief) table.Table {
	out := table.Table{
		Name: "lines", Title: "Lines of instrumentation at one injection point",
		Header: []string{"Method", "Lines (ours)", "Lines (paper)"},
		Notes:  []string{"Ours is the most source lines that instrumenting added at any one trigger point."},
	}
	var ours []string
	systems := bySystem(runs)
	for _, name := range slices.Sorted(maps.Keys(systems)) {
		if lines := slices.MaxFunc(systems[name], func(a, b study.Brief) int { return cmp.Compare(a.HookLines, b.HookLines) }).HookLines; lines > 0 {
			ours = append(ours, fmt.Sprintf("%d (%s)", lines, name))
		}
	}
	for _, method := range paperLines {
		out.Add(method.name, cmp.Or(strings.Join(ours, ", "), notMeasured), method.lines)
		ours = nil // only the first method is built here
	}
	return out
}
