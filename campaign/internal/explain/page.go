package explain

import (
	"bytes"
	"cmp"
	_ "embed"
	"fmt"
	"html/template"
	"math"
	"path/filepath"
	"strings"

	"conan.example/conan/campaign/fault"
	"conan.example/conan/campaign/internal/trace"
	"conan.example/conan/internal/check"
)

var (
	//go:embed page/page.html
	pageText string
	//go:embed page/page.css
	pageStyle string
	//go:embed page/chart.js
	chartScript string

	pageTemplate = template.Must(template.New("page").Parse(pageText))
)

type page struct {
	Title, Target, Verdict string
	Failed, Byzantine      bool
	Violation              check.Violation
	Others                 []check.Violation
	Differences            []differenceView
	Commands               []string
	File, LeftOut          string
	// Group is the one whose roles colour the lines, if there are several.
	Group  string
	Chart  chart
	Style  template.CSS
	Script template.JS
}

type differenceView struct{ Verdict, Details string }

// A chart is what chart.js draws. Most texts recur, so a row has each as its place in Texts.
type chart struct {
	Nodes int      `json:"nodes"`
	Texts []string `json:"texts"`
	// A row is: microseconds, node, kind, text, peer, cause, flags, group, role, source, and the state that it puts the node in.
	Rows [][11]int64 `json:"rows"`
}

// The flags of a row.
const focusFlag, heartbeatFlag, rejectFlag = 1, 2, 4

// Page returns the run as one HTML file that needs no network.
func (a *Account) Page() ([]byte, error) {
	a.Focus()
	p := page{
		Title: cmp.Or(a.Violation.Title, "A run with no finding"), Target: a.File.Target, Violation: a.Violation, Failed: a.Violation.Kind != "",
		Byzantine: a.Byzantine(), File: a.File.String(), LeftOut: a.Trace.LeftOut, Chart: a.chart(), Group: a.shownGroup(),
		Style: template.CSS(pageStyle), Script: template.JS(chartScript),
	}
	if p.Verdict = describeRate(a.File); a.Inconclusive != "" {
		p.Verdict += " A part of it could not be judged: " + a.Inconclusive
	}
	for _, other := range a.Violations {
		if other.Cause != a.Violation.Cause {
			p.Others = append(p.Others, other)
		}
	}
	for _, d := range a.Differences {
		verdict, details := a.describe(d)
		p.Differences = append(p.Differences, differenceView{verdict, strings.Join(details, "\n")})
	}
	// Whoever opens the page may be in any folder.
	path, err := filepath.Abs(a.Path)
	if err != nil {
		return nil, err
	}
	if p.Commands = []string{Command("replay", a.File, path)}; a.Digest != "" {
		p.Commands = append(p.Commands, Command("debug", a.File, path))
	}
	var text bytes.Buffer
	if err := pageTemplate.Execute(&text, p); err != nil {
		return nil, fmt.Errorf("writing the page of a run: %w", err)
	}
	return text.Bytes(), nil
}

func (a *Account) chart() chart {
	c := chart{Nodes: a.Nodes, Texts: []string{""}, Rows: make([][11]int64, len(a.Trace.Events))}
	places := map[string]int64{"": 0}
	place := func(text string) int64 {
		at, known := places[text]
		if !known {
			at, c.Texts = int64(len(c.Texts)), append(c.Texts, text)
			places[text] = at
		}
		return at
	}
	for i, e := range a.Trace.Events {
		var flags int64
		for flag, set := range [...]bool{focusFlag: e.Focus, heartbeatFlag: e.Heartbeat, rejectFlag: e.Reject} {
			if set {
				flags |= int64(flag)
			}
		}
		c.Rows[i] = [11]int64{
			int64(math.Round(e.Time * 1e6)), e.Node, place(e.Kind), place(e.Text), e.Peer, e.Cause, flags,
			place(e.Group), place(e.Role), place(e.Source), place(a.stateAfter(e)),
		}
	}
	return c
}

func (a *Account) shownGroup() string { return cmp.Or(a.Violation.Group, a.GroupName) }

// stateAfter returns how the node's line is drawn from this event on, or "" if it goes on as it was.
func (a *Account) stateAfter(e *trace.Event) string {
	switch {
	case e.Kind == trace.Role && e.Group == a.shownGroup():
		return e.Name
	case e.Kind == trace.Exit, e.Kind == trace.Fault && fault.Kind(e.Name).Kills():
		return "down"
	case e.Kind == trace.Restore, e.Kind == trace.Start:
		return "follower"
	}
	return ""
}
