package evaluation

import (
	"fmt"
	"math"
	"slices"
	"strings"

	"conan.example/conan/analyze/internal/table"
)

// This file holds every value that is quoted from the paper.

const (
	paperMeanSpeedup    = "5.48×"
	paperHighestSpeedup = "15×"
	paperMostOverhead   = 20 // percent
	paperFigure7        = "Paper: over 150 rounds, Conan triggers more points than Jepsen on etcd, rqlite and openGauss. Its text gives no values."
	paperFigure10       = "Paper: on its own seven bugs, BruteForce needs 5.48 times the rounds of Conan on average, and 15 times at most."
)

var (
	paperFaults        = []string{"delay", "drop", "term", "restart", "netloss", "netdelay"}
	paperFaultNumerals = []string{"i", "ii", "iii", "iv", "v", "vi"}
)

// paperProfile is the profile of a campaign that has the paper's method and nothing more.
const paperProfile = "paper"

// messageFaults are those that the paper calls message-level. It calls the others system-level.
var messageFaults = paperFaults[:3]

// paperBaselines has what the paper says of each baseline in Figure 10, and the bugs on which it does not claim a lead.
var paperBaselines = []struct {
	strategy, claim string
	except          []int64
}{
	{"bruteforce", "BruteForce needs more rounds than Conan: " + paperMeanSpeedup + " on average", nil},
	{"no-feedback", "Conan without feedback needs more rounds", nil},
	{"random", "Random needs more rounds, except on #2 and #3", []int64{2, 3}},
}

// A paperSystem is a row of Table III and a column of Table VI.
type paperSystem struct {
	name, stars, language, library string
	plainMS, addedMS, increase     string
	threshold                      string
}

var paperSystems = []paperSystem{
	{"etcd", "45.9k", "Go", "etcd-io/raft", "33.2", "4.4", "13.3%", "1.2 s"},
	{"rqlite", "14.7k", "Go", "hashicorp/raft", "7.79", "1.6", "20.5%", "30 s"},
	{"openGauss", "1.3k", "C++", "openGauss/DCF", "13.6", "3.0", "22.1%", "none"},
}

// A paperBug is a row of Tables IV and V.
type paperBug struct {
	number                     int64
	system, issue, description string
	length                     int
	jepsen                     bool
	faults                     string
}

var paperBugs = []paperBug{
	{1, "etcd", "#17332", "Client and server disagree", 2, false, "i, ii"},
	{2, "rqlite", "#1629", "A write is applied twice", 1, true, "v, vi"},
	{3, "rqlite", "#1633", "A misleading error", 1, true, "v, vi"},
	{4, "rqlite", "#1712", "An election that should not happen", 4, false, "iii, iv"},
	{5, "openGauss", "#I8I9W", "Replicas differ", 2, true, "i"},
	{6, "openGauss", "#I8MGB4", "No leader", 3, false, "ii, iv"},
	{7, "openGauss", "#I8H1YQ", "No leader", 2, false, "iii"},
}

// paperBugNumbered returns the zero bug if the paper has none of that number.
func paperBugNumbered(number int64) paperBug {
	if at := slices.IndexFunc(paperBugs, func(b paperBug) bool { return b.number == number }); at >= 0 {
		return paperBugs[at]
	}
	return paperBug{}
}

func (b paperBug) outcome() string {
	if b.number == 0 {
		return ""
	}
	return fmt.Sprintf("#%d: length %d, Jepsen %s", b.number, b.length, map[bool]string{true: "yes", false: "no"}[b.jepsen])
}

// needs says which levels of fault Table V gives for the bug.
func (b paperBug) needs() (words string, onMessage, onNode bool) {
	for numeral := range strings.SplitSeq(b.faults, ", ") {
		if slices.Index(paperFaultNumerals, numeral) < len(messageFaults) {
			onMessage = true
		} else {
			onNode = true
		}
	}
	switch {
	case !onNode:
		return "a fault on a message", onMessage, onNode
	case !onMessage:
		return "a fault on a node", onMessage, onNode
	}
	return "faults on both a message and a node", onMessage, onNode
}

func (b paperBug) triggers() string {
	if b.number == 0 {
		return ""
	}
	return fmt.Sprintf("#%d: %s", b.number, b.faults)
}

var paperLines = []struct {
	name  string
	lines int
}{{"Conan", 5}, {"Conan-no-interface", 23}, {"Phoenix", 333}}

// tableI works the percentages out again from the paper's counts.
func tableI() table.Table {
	issues := []struct {
		database              string
		all, related, printed float64
	}{
		{"etcd", 6408, 4289, 66.9}, {"rqlite", 488, 305, 62.5}, {"ZooKeeper", 1967, 1094, 55.6},
		{"CockroachDB", 60293, 32272, 55.5}, {"TiDB", 15491, 5249, 33.8},
	}
	out := table.Table{
		Name: "table1", Title: "Table I. GitHub issues that concern state changes (the paper's counts)",
		Header: []string{"Database", "Issues (paper)", "State related (paper)", "Share from the counts", "Share printed in the paper"},
		Notes:  []string{"The counts were not measured again."},
	}
	percent := func(x float64) string { return fmt.Sprintf("%.1f%%", x) }
	var mean, printedMean float64
	for _, row := range issues {
		share := 100 * row.related / row.all
		mean, printedMean = mean+share/float64(len(issues)), printedMean+row.printed/float64(len(issues))
		out.Add(row.database, row.all, row.related, percent(share), percent(row.printed))
		if math.Abs(share-row.printed) > 0.1 { // less is rounding
			out.Notes = append(out.Notes, fmt.Sprintf("The paper prints %s for %s, but its own counts give %s.", percent(row.printed), row.database, percent(share)))
		}
	}
	out.Add("Mean", "", "", percent(mean), percent(printedMean))
	return out
}
