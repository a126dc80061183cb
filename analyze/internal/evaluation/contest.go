package evaluation

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/tidwall/gjson"

	"conan.example/conan/analyze/internal/study"
)

// A contest is the runs that may be compared with each other: one panel of a figure.
type contest struct {
	title   string
	entries []entry // the first is what the others are compared with
}

// An entry is the runs that may be pooled: repetitions of one thing.
type entry struct {
	label string
	color int
	runs  []study.Brief
}

// labelWithinPlan is the same for an entry's runs on every bug. The label names the plan only on the bugs that several plans hunted.
func (e entry) labelWithinPlan() string { return strings.Replace(e.label, ", "+plan(e.runs[0]), "", 1) }

func (c contest) sample() study.Brief { return c.entries[0].runs[0] }

// A trait is a way in which runs differ, put in words.
type trait func(study.Brief) string

func profile(r study.Brief) string    { return r.Profile + " profile" }
func target(r study.Brief) string     { return r.Target }
func pointsFrom(r study.Brief) string { return r.PointsFrom + " points" }
func pointSet(r study.Brief) string   { return "point set " + r.PointSet }
func strategy(r study.Brief) string   { return study.StrategyTitle(r.Strategy) }
func faults(r study.Brief) string     { return "faults " + strings.ReplaceAll(r.Faults, ",", " ") }

func nodes(r study.Brief) string {
	if len(gjson.Get(r.Settings, "sizes").Array()) > 1 {
		return fmt.Sprint("up to ", r.Nodes, " nodes")
	}
	return fmt.Sprint(r.Nodes, " nodes")
}

func network(r study.Brief) string {
	if gjson.Get(r.Settings, "engine").String() == "sim" {
		return "simulated"
	}
	return gjson.Get(r.Settings, "network").String() + " network"
}

func search(r study.Brief) string {
	return "search " + strings.NewReplacer(`"`, "", ":", " ", ",", ", ").Replace(gjson.Get(r.Settings, "search").Raw)
}

func plan(r study.Brief) string {
	if r.Plan == "" {
		return "by hand"
	}
	return "plan " + r.Plan
}

// patch tells builds apart by their --replace, unless a benchmark bug does: its folder differs between machines.
func patch(r study.Brief) string {
	switch {
	case r.Bug != "":
		return "bug " + r.Bug
	case r.Replace != "":
		return "with " + r.Replace
	}
	return "unpatched"
}

// A grouping splits runs by every trait. A group is named by the shown traits, and by those others that
// it needs to differ from a group of the same name.
type grouping struct{ shown, whenNeeded []trait }

func (g grouping) split(runs []study.Brief) map[string][]study.Brief {
	groups := map[string][]study.Brief{}
	for _, run := range runs {
		var words []string
		for _, describe := range g.shown {
			words = append(words, describe(run))
		}
		name := strings.Join(slices.DeleteFunc(words, func(word string) bool { return word == "" }), ", ")
		groups[name] = append(groups[name], run)
	}
	for _, describe := range g.whenNeeded {
		finer := map[string][]study.Brief{}
		for name, group := range groups {
			first := describe(group[0])
			differs := slices.ContainsFunc(group, func(r study.Brief) bool { return describe(r) != first })
			for _, run := range group {
				name := name
				if differs {
					name += ", " + describe(run)
				}
				finer[name] = append(finer[name], run)
			}
		}
		groups = finer
	}
	return groups
}

// besidePaper moves the default search's runs into the panels of the paper's profile, under a name of their own,
// where one plan ran both on the same cluster.
func besidePaper(runs []study.Brief) []study.Brief {
	subject := func(r study.Brief) [4]any { return [4]any{r.Plan, r.Target, r.Nodes, r.Bug} }
	hasPanel := map[[4]any]bool{}
	for _, run := range runs {
		if run.Profile == paperProfile && run.Plan != "" {
			hasPanel[subject(run)] = true
		}
	}
	// A plan that compares strategies under the default profile too has panels for that.
	for _, run := range runs {
		if run.Profile != paperProfile && run.Strategy != "conan" {
			delete(hasPanel, subject(run))
		}
	}
	runs = slices.Clone(runs)
	for i, run := range runs {
		if run.Profile != paperProfile && hasPanel[subject(run)] {
			runs[i].Profile, runs[i].Strategy = paperProfile, study.DefaultBesidePaper
		}
	}
	return runs
}

func contests(runs []study.Brief, panels, entries grouping) []contest {
	var all []contest
	var own []string // strategies that are not built in
	for _, run := range runs {
		if study.StrategyRank(run.Strategy) == study.StrategyRank("") && !slices.Contains(own, run.Strategy) {
			own = append(own, run.Strategy)
		}
	}
	slices.Sort(own)
	color := func(e entry) int {
		return study.StrategyRank(e.runs[0].Strategy) + max(0, slices.Index(own, e.runs[0].Strategy))
	}
	byTitle := panels.split(runs)
	for _, title := range slices.Sorted(maps.Keys(byTitle)) {
		c := contest{title: title}
		for label, group := range entries.split(byTitle[title]) {
			c.entries = append(c.entries, entry{label: label, runs: group})
		}
		rank := func(e entry) int {
			rank := 2 * study.StrategyRank(e.runs[0].Strategy)
			if e.runs[0].PointsFrom != "static" {
				rank++
			}
			return rank
		}
		// A strategy that ran in several plans leads with the one in which it met the most others.
		company := map[string]int{}
		for _, e := range c.entries {
			company[e.runs[0].Plan]++
		}
		slices.SortFunc(c.entries, func(a, b entry) int {
			return cmp.Or(rank(a)-rank(b), company[b.runs[0].Plan]-company[a.runs[0].Plan], cmp.Compare(a.label, b.label))
		})
		// A strategy keeps its colour from panel to panel, and a second entry of it takes a spare one.
		spare := study.StrategyRank("") + len(own)
		for i := range c.entries {
			e := &c.entries[i]
			if e.color = color(*e); i > 0 && e.color == color(c.entries[i-1]) {
				e.color = spare
				spare++
			}
		}
		all = append(all, c)
	}
	return all
}
