package report

import (
	"cmp"
	"net/url"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"time"

	"github.com/kballard/go-shellquote"
	"github.com/tidwall/gjson"

	"conan.example/conan/analyze/internal/study"
	"conan.example/conan/analyze/internal/table"
	"conan.example/conan/internal/check"
	"conan.example/conan/internal/history"
	"conan.example/conan/internal/progress"
	"conan.example/conan/internal/results"
)

// judgeTimeout bounds judging a saved history again. The campaign has done it once already.
const judgeTimeout = 5 * time.Second

// A finding is one signature, shown by its best round. Byzantine holds only if it does for every round.
type finding struct {
	results.Finding
	First    int64
	Rounds   string
	Replay   string
	Page     string // the link to the finding's own page, if it has one
	Symptoms []finding
	Edits    string // what the build had that Replay cannot name
	Sequence string
	Rows     *results.Rows
	Faults   table.Table
	Timeline *timeline
	View     string // porcupine's page
	NoView   string // why there is none
}

// findings lists each cause with its symptoms. It puts the byzantine ones last, and otherwise goes by the round that
// first showed each. Links start from the folder pageDir.
func findings(c *study.Campaign, pageDir string) []finding {
	var all []finding
	places, rounds := map[string]int{}, map[string]int{}
	// A round with evidence tells more than one without, and then one with no forged term more than one with.
	better := func(a, b results.Finding) bool {
		return a.Evidence != "" && (b.Evidence == "" || !a.Byzantine && b.Byzantine)
	}
	for _, f := range c.AllFindings {
		rounds[f.Signature]++
		if at, seen := places[f.Signature]; !seen {
			places[f.Signature] = len(all)
			all = append(all, finding{Finding: f, First: f.Round})
		} else if better(f, all[at].Finding) {
			all[at].Finding = f
		}
	}
	for i := range all {
		f := &all[i]
		f.Rounds, f.Byzantine = progress.Count(rounds[f.Signature], "round"), !c.Honest[f.Signature]
		f.locate(c, pageDir)
	}
	for _, f := range all {
		if root, isSymptom := c.ListedUnder[f.Signature]; isSymptom {
			all[places[root]].Symptoms = append(all[places[root]].Symptoms, f)
		}
	}
	var plain, byzantine []finding
	for _, f := range all {
		if _, isSymptom := c.ListedUnder[f.Signature]; isSymptom {
			continue
		}
		f.describe(c)
		if f.Byzantine {
			byzantine = append(byzantine, f)
		} else {
			plain = append(plain, f)
		}
	}
	return append(plain, byzantine...)
}

// locate fills in what leads to the finding's folder.
func (f *finding) locate(c *study.Campaign, pageDir string) {
	if f.File == "" {
		return
	}
	// Whoever opens the page may be in any folder.
	file, _ := filepath.Abs(filepath.Join(c.Dir, f.File))
	flags := replaceFlags(c.Replace)
	if f.Replay = replayCommand(file, c, flags); flags == nil {
		f.Edits = c.Replace
	}
	page := filepath.Join(filepath.Dir(file), "report.html")
	from, _ := filepath.Abs(pageDir)
	if link, err := filepath.Rel(from, page); err == nil {
		if _, err := os.Stat(page); err == nil {
			f.Page = (&url.URL{Path: filepath.ToSlash(link)}).String()
		}
	}
}

func (f *finding) describe(c *study.Campaign) {
	f.Rows = c.Saved[f.Round]
	f.Sequence = strings.ReplaceAll(f.Rows.Round.Sequence, "}, {", "},\n {") // a step a line, and still YAML
	f.Faults.Header = []string{"Step", "Fault", "Node", "From", "To", "Detail"}
	for _, fault := range f.Rows.Faults {
		f.Faults.Add(fault.Step, fault.Kind, nodeName(fault.Node), seconds(fault.Start), seconds(fault.End), fault.Detail)
	}
	h := historyOf(f.Rows.Operations)
	var judged check.Linearizability
	if f.Oracle == "inconsistency" {
		judged = check.Linearizable(h, judgeTimeout)
	}
	if judged.Verdict == check.Illegal {
		var view strings.Builder
		if err := judged.WriteView(&view, h, judgeTimeout); err != nil {
			f.NoView = err.Error()
		} else {
			f.View = view.String()
		}
	}
	if len(h)+len(f.Rows.Roles)+len(f.Rows.Faults) > 0 {
		nodes := cmp.Or(gjson.Get(f.Rows.Round.Setting, "nodes").Int(), c.Nodes)
		f.Timeline = newTimeline(nodes, f.Rows, h, judged.Witness)
	}
}

func historyOf(operations []results.Operation) history.History {
	h := make(history.History, len(operations))
	for i, op := range operations {
		h[i] = history.Operation{
			Client: int(op.Client), Node: int(op.Node), Start: time.Duration(op.StartNS), End: time.Duration(op.EndNS),
			Call:  history.Call{Kind: history.Kind(op.Kind), Key: op.Key, Value: op.Value, Expect: op.Expect},
			Reply: history.Reply{Outcome: history.Outcome(op.Outcome), Read: op.Read, Swapped: op.Swapped, Error: op.Error},
		}
	}
	slices.SortStableFunc(h, func(a, b history.Operation) int { return cmp.Compare(a.Start, b.Start) })
	return h
}

// A folder's name may hold a comma, so only one before MODULE= separates two flags.
var replaceStart = regexp.MustCompile(`(?:^|,)([\w.~/-]+=)`)

// replaceFlags splits a campaign's Replace. A plan puts a description of its bug there, which holds no flag.
func replaceFlags(replace string) []string {
	starts := replaceStart.FindAllStringSubmatchIndex(replace, -1)
	var flags []string
	for i, start := range starts {
		end := len(replace)
		if i+1 < len(starts) {
			end = starts[i+1][0]
		}
		flags = append(flags, replace[start[2]:end])
	}
	return flags
}

func replayCommand(file string, c *study.Campaign, replaces []string) string {
	words := []string{"conan", "replay", file}
	// A sequence file cannot make Conan build a folder by itself.
	if filepath.IsAbs(c.Target) {
		words = append(words, "--target", c.Target)
	}
	for _, flag := range replaces {
		words = append(words, "--replace", flag)
	}
	if points := gjson.Get(c.Settings, "points").String(); points != "" {
		words = append(words, "--points", points)
	}
	return shellquote.Join(words...)
}
