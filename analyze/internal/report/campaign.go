package report

import (
	"cmp"
	"encoding/base64"
	"fmt"
	"html/template"
	"maps"
	"math"
	"path"
	"slices"
	"strings"
	"time"

	"conan.example/conan/analyze/internal/figure"
	"conan.example/conan/analyze/internal/study"
	"conan.example/conan/analyze/internal/table"
	"conan.example/conan/internal/progress"
	"conan.example/conan/internal/results"
)

type campaignPage struct {
	*study.Campaign
	Title, Verdict string
	Alarming       bool
	Facts          [][2]string
	Charts         template.URL
	Findings       []finding
	Tables         []table.Table
	Checks, Hit    table.Table
	Missed         []missedFile
	MissedCount    int
}

// A missedFile has the points of one file that no round reached.
type missedFile struct {
	Name   string
	Points int
	table.Table
}

// Campaign returns the report of c, which is to lie in the folder pageDir.
func Campaign(c *study.Campaign, pageDir string) ([]byte, error) {
	page := campaignPage{Campaign: c, Title: c.Target + ", " + study.StrategyTitle(c.Strategy), Facts: facts(c), Findings: findings(c, pageDir)}
	page.Verdict, page.Alarming = verdict(c, page.Findings)
	page.Checks = checks(c)
	page.Tables = []table.Table{operators(c), faultsFired(c), inconclusive(c)}
	page.Missed, page.Hit = points(c)
	for _, file := range page.Missed {
		page.MissedCount += len(file.Rows)
	}
	if len(c.Rounds) > 0 {
		svg, err := charts(c).Draw("svg")
		if err != nil {
			return nil, err
		}
		page.Charts = template.URL("data:image/svg+xml;base64," + base64.StdEncoding.EncodeToString(svg))
	}
	return render("campaign.tmpl", page)
}

func verdict(c *study.Campaign, all []finding) (sentence string, alarming bool) {
	byzantine := 0
	for _, f := range all {
		if f.Byzantine {
			byzantine++
		}
	}
	judged := len(c.Rounds) - c.Inconclusive
	switch {
	case len(all) > byzantine:
		sentence, alarming = progress.Count(len(all)-byzantine, "finding")+" in "+progress.Count(len(c.Rounds), "round")+".", true
	case c.WhyUntested != "":
		sentence, alarming = "This is no pass: "+c.WhyUntested+".", true
	case judged == 0:
		sentence, alarming = "Nothing was tested: no round could be judged.", true
	default:
		sentence = "No finding in " + progress.Count(judged, "judged round") + "."
	}
	if byzantine > 0 {
		sentence += " " + progress.Count(byzantine, "byzantine finding") + ", seen only with a forged term or a corrupt file."
	}
	if c.Inconclusive > 0 {
		sentence += " " + progress.Count(c.Inconclusive, "round") + " inconclusive."
		alarming = alarming || results.TooManyInconclusive(c.Inconclusive, len(c.Rounds))
	}
	if !c.Finished {
		sentence += " The campaign is unfinished."
	}
	return sentence, alarming
}

func facts(c *study.Campaign) [][2]string {
	var ok, failed, unknown int64
	for _, r := range c.Rounds {
		ok, failed, unknown = ok+r.OK, failed+r.Failed, unknown+r.Unknown
	}
	duration := func(seconds float64) time.Duration {
		return time.Duration(seconds * float64(time.Second)).Round(time.Second)
	}
	plan := ""
	if c.Plan != "" {
		plan = fmt.Sprintf("%s, experiment %s, repetition %d", c.Plan, c.Experiment, c.Repetition)
	}
	return slices.DeleteFunc([][2]string{
		{"Points reached", fmt.Sprintf("%d of %d (%s)", c.Reached(), c.PointsTotal, c.PointsFrom)},
		{"Client operations", fmt.Sprintf("%d ok, %d failed, %d unknown", ok, failed, unknown)},
		{"Time", fmt.Sprintf("%s, after %s of building", duration(c.Seconds), duration(c.BuildSeconds))},
		{"Cluster", fmt.Sprintf("%d nodes, %s at a time", c.Nodes, progress.Count(int(c.Jobs), "cluster"))},
		{"Library", c.Library}, {"Replaced", c.Replace}, {"Faults allowed", strings.ReplaceAll(c.Faults, ",", ", ")},
		{"Profile", c.Profile}, {"Seed", fmt.Sprint(c.Seed)}, {"Plan", plan}, {"Benchmark bug", c.Bug},
		{"Started", c.Started}, {"Run by", fmt.Sprintf("Conan %s, %s, on %s", c.ConanVersion, c.GoVersion, c.Machine)},
	}, func(fact [2]string) bool { return fact[1] == "" })
}

func charts(c *study.Campaign) figure.Figure {
	fitness, kept, threshold := make([]float64, len(c.Rounds)), make([]float64, len(c.Rounds)), make([]float64, len(c.Rounds))
	for i, r := range c.Rounds {
		fitness[i], kept[i], threshold[i] = math.NaN(), math.NaN(), math.NaN()
		if r.Kept {
			kept[i] = r.Fitness
		} else if r.Verdict != "inconclusive" {
			fitness[i] = r.Fitness
		}
		if r.Threshold != 0 {
			threshold[i] = r.Threshold
		}
	}
	return figure.Figure{Columns: 2, Panels: []figure.Panel{
		figure.Curves{Title: "Coverage", Y: "Distinct points reached", Top: float64(c.PointsTotal), Curves: []figure.Curve{
			{Label: fmt.Sprintf("reached, of %d", c.PointsTotal), Runs: [][]float64{c.Distinct}},
		}},
		figure.Curves{Title: "Fitness", Y: "Weighted state changes", LegendOnTop: true, Curves: []figure.Curve{
			{Label: "not kept", Color: 1, Runs: [][]float64{fitness}, Dots: true},
			{Label: "threshold", Color: 6, Runs: [][]float64{threshold}},
			{Label: "kept in the seed bank", Color: 4, Runs: [][]float64{kept}, Dots: true},
		}},
	}}
}

func operators(c *study.Campaign) table.Table {
	type tally struct {
		rounds, late, kept, findings int
		fitness                      float64
	}
	tallies := map[string]tally{}
	half := len(c.Rounds) / 2
	for i, r := range c.Rounds {
		t := tallies[r.Operator]
		t.rounds, t.fitness = t.rounds+1, t.fitness+r.Fitness
		if i >= half {
			t.late++
		}
		if r.Kept {
			t.kept++
		}
		if r.Verdict == "finding" {
			t.findings++
		}
		tallies[r.Operator] = t
	}
	delete(tallies, "")
	share := func(part, whole int) string { return fmt.Sprintf("%.0f%%", 100*float64(part)/float64(max(1, whole))) }
	out := table.Table{
		Title:  "What the operators learned",
		Header: []string{"Operator", "Rounds", "Kept", "Mean fitness", "Rounds with a finding", "Share of first half", "Share of second half"},
		Notes:  []string{"The default search counts a round as kept if it showed something new. The paper's algorithm keeps the starting seeds and each sequence whose fitness passes the threshold, and favours the operators that make those."},
	}
	for _, name := range slices.Sorted(maps.Keys(tallies)) {
		t := tallies[name]
		out.Add(name, t.rounds, fmt.Sprintf("%d (%s)", t.kept, share(t.kept, t.rounds)), fmt.Sprintf("%.1f", t.fitness/float64(t.rounds)),
			t.findings, share(t.rounds-t.late, half), share(t.late, len(c.Rounds)-half))
	}
	return out
}

func checks(c *study.Campaign) table.Table {
	out := table.Table{Header: []string{"Check", "Ran", "Why not"}}
	ran, off := c.Checks.Split()
	for _, check := range off {
		out.Add(check.Name, "no", check.Why)
	}
	if len(ran) > 0 {
		out.Add(strings.Join(ran, ", "), "yes", "")
	}
	return out
}

func faultsFired(c *study.Campaign) table.Table {
	return counts(table.Table{Title: "Faults that took effect", Header: []string{"Fault", "Times"}}, c.FaultsFired)
}

func inconclusive(c *study.Campaign) table.Table {
	reasons := map[string]int{}
	for _, r := range c.Rounds {
		if r.Verdict == "inconclusive" {
			reasons[r.Reason]++
		}
	}
	return counts(table.Table{Title: "Inconclusive rounds", Header: []string{"Reason", "Rounds"}}, reasons)
}

// counts fills out with the most frequent names.
func counts(out table.Table, byName map[string]int) table.Table {
	const most = 20
	names := slices.SortedFunc(maps.Keys(byName), func(a, b string) int { return cmp.Or(byName[b]-byName[a], cmp.Compare(a, b)) })
	for _, name := range names[:min(len(names), most)] {
		out.Add(name, byName[name])
	}
	if len(names) > most {
		out.Notes = []string{fmt.Sprintf("%d rarer ones are left out.", len(names)-most)}
	}
	return out
}

// points puts the files with the most unreached points first.
func points(c *study.Campaign) (missed []missedFile, hit table.Table) {
	hit.Header = []string{"Where", "Function", "Weight", "First round", "Times"}
	files := map[string]*missedFile{}
	for _, p := range c.Points {
		if files[p.File] == nil {
			files[p.File] = &missedFile{Name: p.File, Table: table.Table{Header: []string{"Where", "Function", "Category", "Why it is a point"}}}
		}
		files[p.File].Points++
		if p.First == 0 {
			files[p.File].Add(fmt.Sprintf("%s:%d", path.Base(p.File), p.Line), p.Function, p.Category, p.Reason)
		} else {
			hit.Add(fmt.Sprintf("%s:%d", p.File, p.Line), p.Function, fmt.Sprintf("%.3g", p.Weight), c.Rounds[p.First-1].Round, p.Count)
		}
	}
	for _, file := range files {
		if len(file.Rows) > 0 {
			missed = append(missed, *file)
		}
	}
	slices.SortFunc(missed, func(a, b missedFile) int { return cmp.Or(len(b.Rows)-len(a.Rows), cmp.Compare(a.Name, b.Name)) })
	return missed, hit
}
