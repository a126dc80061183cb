package evaluation

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"strings"

	"conan.example/conan/analyze/internal/report"
	"conan.example/conan/analyze/internal/stats"
	"conan.example/conan/analyze/internal/study"
	"conan.example/conan/analyze/internal/table"
	"conan.example/conan/internal/progress"
	"conan.example/conan/internal/results"
)

// The verdicts on a claim, beside notMeasured.
const (
	held      = "held"
	notHeld   = "did not hold"
	partly    = "held in part"
	undecided = "no clear difference"
)

// A difference counts as clear if its p is below this.
const significance = 0.05

func heldIf(condition bool) string {
	if condition {
		return held
	}
	return notHeld
}

// claims is a table of what the paper says, with a verdict on each from these results.
type claims struct{ table.Table }

func (c *claims) judge(where, claim, verdict, evidence string) {
	c.Add(where, claim, verdict, evidence)
}

func (b *benchmark) claimsSection(coverage, hunts []contest, runs []study.Brief, timed []timings) report.Section {
	c := claims{table.Table{
		Name: "claims", Title: "Each claim of the paper, and whether it held here",
		Header: []string{"In the paper", "Claim", "Verdict", "Measured here"},
		Notes: []string{
			"Claims about the search are judged only on runs under the paper's profile, where Conan is the paper's algorithm. A ratio is unknown if both sides had runs that missed a bug. A difference is clear if p is below 0.05, with no correction for the number of tests.",
			"Jepsen-style is our imitation of Jepsen's nemesis; the paper ran Jepsen itself. Our nodes keep their data on a RAM disk, so the same added time is a larger share of a write than in the paper.",
		},
	}}
	c.onCoverage(underPaperProfile(coverage))
	byNumber := map[int64]contest{}
	for _, hunt := range underPaperProfile(hunts) {
		if bug, _ := b.bug(hunt.sample().Bug); bug.PaperNumber != 0 && len(hunt.entries) > len(byNumber[bug.PaperNumber].entries) {
			byNumber[bug.PaperNumber] = hunt
		}
	}
	c.onFinds(b, byNumber)
	c.onRounds(b, byNumber)
	c.onFaults(b, byNumber)
	c.onLines(runs)
	c.onOverhead(timed)
	return report.Section{Title: "The paper's claims", Tables: []table.Table{c.Table}}
}

func underPaperProfile(all []contest) []contest {
	return slices.DeleteFunc(slices.Clone(all), func(c contest) bool { return c.sample().Profile != paperProfile })
}

func (c contest) entryOf(strategy string) (entry, bool) {
	at := slices.IndexFunc(c.entries, func(e entry) bool { return e.runs[0].Strategy == strategy })
	if at < 0 {
		return entry{}, false
	}
	return c.entries[at], true
}

// higher judges the claim that a's values are higher than b's.
func higher(a, b []stats.Observation) string {
	comparison := stats.Compare(a, b)
	if comparison.P >= significance {
		return undecided
	}
	return heldIf(comparison.A12 > 0.5)
}

func (c *claims) onCoverage(contests []contest) {
	const where, claim = "Figure 7", "Conan triggers more points than Jepsen"
	before := len(c.Rows)
	for _, one := range contests {
		conan, ranConan := one.entryOf("conan")
		jepsen, ranJepsen := one.entryOf("jepsen")
		if !ranConan || !ranJepsen {
			continue
		}
		round := contest{entries: []entry{conan, jepsen}}.commonRounds()
		for _, m := range []struct {
			measure
			counting string
		}{{cumulative, "every hit"}, {distinct, "each point once"}} {
			ours, theirs := conan.valuesAt(m.measure, round), jepsen.valuesAt(m.measure, round)
			c.judge(where, fmt.Sprintf("%s on %s, counting %s", claim, one.sample().Target, m.counting), higher(stats.Exact(ours), stats.Exact(theirs)),
				fmt.Sprintf("%s against %s for Jepsen-style, after %s", meanWithMargin(ours, 0), meanWithMargin(theirs, 0), progress.Count(round, "round")))
		}
	}
	if len(c.Rows) == before {
		c.judge(where, claim, notMeasured, "")
	}
}

func (c *claims) onFinds(b *benchmark, hunts map[int64]contest) {
	for _, strategy := range []string{"conan", "jepsen"} {
		var unmeasured []string
		for _, bug := range paperBugs {
			claim, finds := "Conan finds", true
			if strategy == "jepsen" {
				claim, finds = map[bool]string{true: "Jepsen finds", false: "Jepsen misses"}[bug.jepsen], bug.jepsen
			}
			e, ran := hunts[bug.number].entryOf(strategy)
			if !ran {
				unmeasured = append(unmeasured, fmt.Sprint("#", bug.number))
				continue
			}
			_, found := b.observeAll(e)
			known, _ := b.bug(e.runs[0].Bug)
			c.judge("Table IV", fmt.Sprintf("%s #%d", claim, bug.number), heldIf(finds == (found > 0)),
				fmt.Sprintf("%s found %s (%s) in %d of %s", study.StrategyTitle(strategy), known.ID, provenance(known), found, progress.Count(len(e.runs), "run")))
		}
		if len(unmeasured) > 0 {
			claim := map[string]string{"conan": "Conan finds ", "jepsen": "What Jepsen finds of "}[strategy]
			c.judge("Table IV", claim+strings.Join(unmeasured, ", "), notMeasured, "")
		}
	}
}

func (c *claims) onRounds(b *benchmark, hunts map[int64]contest) {
	for _, baseline := range paperBaselines {
		var ratios []estimate
		verdicts := map[string]int{}
		for _, bug := range paperBugs {
			conan, ranConan := hunts[bug.number].entryOf("conan")
			other, ranOther := hunts[bug.number].entryOf(baseline.strategy)
			if !ranConan || !ranOther || slices.Contains(baseline.except, bug.number) {
				continue
			}
			ours, _ := b.observeAll(conan)
			theirs, _ := b.observeAll(other)
			verdicts[higher(theirs, ours)]++
			ratios = append(ratios, meanRounds(theirs).over(meanRounds(ours)))
		}
		if len(ratios) == 0 {
			c.judge("Figure 10", baseline.claim, notMeasured, "")
			continue
		}
		verdict := partly
		switch {
		case verdicts[held] == len(ratios):
			verdict = held
		case verdicts[undecided] == len(ratios):
			verdict = undecided
		case verdicts[held] == 0:
			verdict = notHeld
		}
		c.judge("Figure 10", baseline.claim, verdict, fmt.Sprintf("Of %s, it needs clearly more on %d and clearly fewer on %d. Mean ratio: %s",
			progress.Count(len(ratios), "bug"), verdicts[held], verdicts[notHeld], summarise(ratios)[1]))
	}
}

// onFaults looks, among the rounds of any strategy that showed a bug, for one without the level of fault that the paper says it needs.
func (c *claims) onFaults(b *benchmark, hunts map[int64]contest) {
	onMessage := func(kind string) bool { return slices.Contains(messageFaults, kind) }
	onNode := func(kind string) bool { return !onMessage(kind) }
	before := len(c.Rows)
	for _, bug := range paperBugs {
		needs, needsMessage, needsNode := bug.needs()
		var shown, without int
		for _, e := range hunts[bug.number].entries {
			for _, run := range e.runs {
				showing, found := b.showing(run)
				if !found || run.Strategy == study.DefaultBesidePaper {
					continue
				}
				shown++
				if needsMessage && !slices.ContainsFunc(showing.Faults, onMessage) || needsNode && !slices.ContainsFunc(showing.Faults, onNode) {
					without++
				}
			}
		}
		if shown > 0 {
			c.judge("Table V", fmt.Sprintf("#%d needs %s", bug.number, needs), heldIf(without == 0),
				fmt.Sprintf("%d of the %s that showed it had no such faults", without, progress.Count(shown, "round")))
		}
	}
	if len(c.Rows) == before {
		c.judge("Table V", "Some bugs need faults on messages, and others faults on nodes", notMeasured, "")
	}
}

func (c *claims) onLines(runs []study.Brief) {
	const where = "Section IV-D"
	claim, most := fmt.Sprintf("An injection point takes %d lines", paperLines[0].lines), 0
	for _, run := range runs {
		most = max(most, int(run.HookLines))
	}
	if most == 0 {
		c.judge(where, claim, notMeasured, "")
		return
	}
	c.judge(where, claim, heldIf(most <= paperLines[0].lines), fmt.Sprint("At most ", most))
}

func (c *claims) onOverhead(all []timings) {
	const where, small, harmless = "Table VI", "Instrumenting adds under 20% to a write", "What it adds is far below the delay that fails requests"
	// "Far" is taken to mean this many times.
	const farBelow = 10
	before := len(c.Rows)
	for _, mode := range []struct{ name, how string }{{results.GRPC, "with a call on every hook, as in the paper"}, {results.FastPath, "with Conan's default fast path"}} {
		var evidence []string
		under, decided := 0, 0
		for _, t := range all {
			if _, shares := t.addedSamples(mode.name); len(shares) > 0 {
				evidence = append(evidence, fmt.Sprintf("%s%% on %s", meanWithMargin(shares, 0), t.target))
				mean, margin := stats.Mean(shares)
				if math.Abs(mean-paperMostOverhead) < margin {
					evidence[len(evidence)-1] += ", which is too uncertain to count"
					continue
				}
				if decided++; mean < paperMostOverhead {
					under++
				}
			}
		}
		if len(evidence) > 0 {
			c.judge(where, small+", "+mode.how, heldFor(under, decided), strings.Join(evidence, "; "))
		}
	}
	if len(c.Rows) == before {
		c.judge(where, small, notMeasured, "")
	}
	var evidence []string
	far := 0
	for _, t := range all {
		added, _ := t.addedSamples(results.GRPC)
		failing := slices.DeleteFunc(slices.Clone(t.delays), func(d results.Delay) bool { return d.Failures == 0 })
		if len(added) == 0 || len(failing) == 0 {
			continue
		}
		mean, _ := stats.Mean(added)
		least := slices.MinFunc(failing, func(a, b results.Delay) int { return cmp.Compare(a.DelayMS, b.DelayMS) }).DelayMS
		if evidence = append(evidence, fmt.Sprintf("%.1f ms against %.0f ms on %s", mean, least, t.target)); farBelow*mean < least {
			far++
		}
	}
	c.judge(where, harmless, heldFor(far, len(evidence)), strings.Join(evidence, "; "))
}

// heldFor is the verdict on a claim that was true of some of the cases.
func heldFor(some, cases int) string {
	switch {
	case cases == 0:
		return notMeasured
	case some > 0 && some < cases:
		return partly
	}
	return heldIf(some == cases)
}
