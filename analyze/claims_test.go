package analyze

import (
	"fmt"
	"strings"
	"testing"

	"conan.example/conan/internal/results"
)

func TestEachClaimIsJudgedByThePapersProfileAlone(t *testing.T) {
	root := t.TempDir()
	for i := range int64(5) {
		add := func(profile, strategy, bug string, m madeUp) {
			m.ID, m.Profile, m.Strategy = fmt.Sprint(profile, strategy, bug, i), profile, strategy
			if m.Labels = (results.Labels{Plan: "test", Experiment: "coverage", Bug: bug}); bug != "" {
				m.Experiment = "bugs"
			}
			m.save(t, root)
		}
		add("paper", "conan", "", madeUp{rounds: 12, reach: 6 + i})
		add("paper", "jepsen", "", madeUp{rounds: 12, reach: 1 + i})
		// These rounds have a drop and a pause.
		shown := showing("x", false)
		add("paper", "conan", "one", madeUp{rounds: 6 + i, finding: shown})
		add("paper", "bruteforce", "one", madeUp{rounds: 20 + i, finding: shown})
		add("paper", "no-feedback", "one", madeUp{rounds: 1 + i, finding: shown})
		add("paper", "random", "one", madeUp{rounds: 6 + i, finding: shown})
		add("paper", "jepsen", "one", madeUp{rounds: 3})
		add("paper", "conan", "two", madeUp{rounds: 3})
		add("default", "conan", "two", madeUp{rounds: 1, finding: shown})
		onlyDrop := showing("x", false)
		onlyDrop.Faults = onlyDrop.Faults[:1]
		add("paper", "conan", "four", madeUp{rounds: 1, finding: onlyDrop})
	}
	must(t, results.Bugs.Write(root, []results.Bug{
		{ID: "one", PaperNumber: 1, Signatures: "x"}, {ID: "two", PaperNumber: 2, Signatures: "x"}, {ID: "four", PaperNumber: 4, Signatures: "x"},
	}))
	_, files := analysed(t, root)
	wantIn(t, files, "claims.csv",
		`counting each point once",held`,
		"Conan finds #1,held", "Conan finds #2,did not hold", `"Conan finds #3, #5, #6, #7",not measured`, "Jepsen misses #1,held",
		"5.48× on average,held", "without feedback needs more rounds,did not hold", `except on #2 and #3",no clear difference`,
		"#1 needs a fault on a message,held", "#4 needs faults on both a message and a node,did not hold",
		"under 20% to a write,not measured")
	// The default search stands beside the paper's, in one panel.
	wantIn(t, files, "figure10-statistics.csv", `paper profile",Conan,5,0,`, `paper profile","Conan, default profile",5,5,`)
}

func TestFigure10HasThePapersBugsAloneWhereTheyWereHunted(t *testing.T) {
	root := t.TempDir()
	for _, bug := range []string{"in-paper", "our-own"} {
		for _, strategy := range []string{"conan", "random"} {
			m := madeUp{rounds: 3, finding: showing("x", false)}
			m.ID, m.Profile, m.Strategy, m.Labels = bug+strategy, "paper", strategy, results.Labels{Plan: "test", Experiment: "bugs", Bug: bug}
			m.save(t, root)
		}
	}
	must(t, results.Bugs.Write(root, []results.Bug{{ID: "in-paper", PaperNumber: 2, Signatures: "x"}, {ID: "our-own", Signatures: "x"}}))
	_, files := analysed(t, root)
	wantIn(t, files, "figure10.svg", "#2: in-paper")
	wantIn(t, files, "figure10-others.svg", "our-own")
	wantIn(t, files, "figure10-statistics.csv", "in-paper", "our-own")
	if strings.Contains(files["figure10.svg"], "our-own") || strings.Contains(files["figure10-others.svg"], "in-paper") {
		t.Error("a bug is drawn in both figures")
	}
}
