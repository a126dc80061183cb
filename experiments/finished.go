package experiments

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"path/filepath"
	"slices"

	"github.com/tidwall/gjson"

	"conan.example/conan/experiments/internal/plan"
	"conan.example/conan/internal/exit"
	"conan.example/conan/internal/results"
)

// finished reports whether the piece's folder holds all that the plan asks of it.
func (s *Schedule) finished(c piece) (done bool, err error) {
	c, hasTime, err := s.withShare(c)
	if err != nil || !hasTime {
		return err == nil, err
	}
	dir := filepath.Join(s.Out, c.Dir)
	switch c.Kind {
	case plan.Overhead:
		done, err = timingFinished(c, dir, results.Overheads, func(row results.Overhead) string { return row.Target })
	case plan.Delays:
		done, err = timingFinished(c, dir, results.Delays, func(row results.Delay) string { return row.Target })
	default:
		done, err = s.campaignFinished(c, dir)
	}
	if errors.Is(err, fs.ErrNotExist) {
		return false, nil
	}
	return done, err
}

func timingFinished[T any](c piece, dir string, table results.Table[T], targetOf func(T) string) (bool, error) {
	rows, err := table.Read(dir)
	if len(rows) > 0 && targetOf(rows[0]) != c.subject.label {
		return false, changedError(dir, "target", targetOf(rows[0]), c.subject.label)
	}
	return err == nil, err
}

func changedError(dir, setting string, was, is any) error {
	return exit.Inputf("%s was run with the %s %q, which is now %q; choose another --out", dir, setting, fmt.Sprint(was), fmt.Sprint(is))
}

// checkSameInputs refuses a piece whose strategy or points are not those that it started with.
func checkSameInputs(c piece, dir, column string) error {
	if column == "" {
		return nil // its results have no such column
	}
	var recorded map[string]string
	if err := json.Unmarshal([]byte(column), &recorded); err != nil {
		return exit.Inputf("%s: reading the campaign's inputs: %w", dir, err)
	}
	now, err := c.Digests()
	if err != nil {
		return err
	}
	for _, name := range slices.Sorted(maps.Keys(recorded)) {
		if recorded[name] != now[name] {
			return exit.Inputf("%s has changed since %s was run; restore it, delete the folders of its pieces, or choose another --out", name, dir)
		}
	}
	return nil
}

func (s *Schedule) campaignFinished(c piece, dir string) (bool, error) {
	earlier, err := results.ReadCampaign(dir)
	if err != nil {
		return false, err
	}
	for _, field := range []struct {
		name    string
		was, is any
	}{
		{"plan", earlier.Plan, s.Plan}, {"target", earlier.Target, c.subject.label}, {"profile", earlier.Profile, c.Profile},
		{"nodes", int(earlier.Nodes), cmp.Or(c.Nodes, c.subject.Nodes)}, {"seed", earlier.Seed, c.Seed},
	} {
		if field.was != field.is {
			return false, changedError(dir, field.name, field.was, field.is)
		}
	}
	if ran := cmp.Or(gjson.Get(earlier.Settings, "engine").String(), "live"); c.Engine != "auto" && c.Engine != ran {
		return false, changedError(dir, "engine", ran, c.Engine)
	}
	if sizes := gjson.Get(earlier.Settings, "sizes"); c.Nodes != 0 && len(sizes.Array()) > 1 {
		return false, changedError(dir, "nodes", sizes.Raw, c.Nodes)
	}
	if err := checkSameInputs(c, dir, earlier.Inputs); err != nil {
		return false, err
	}
	if !earlier.Finished {
		return false, nil
	}
	rounds, roundsErr := results.Rounds.Read(dir)
	findings, findingsErr := results.Findings.Read(dir)
	if err := cmp.Or(roundsErr, findingsErr); err != nil {
		return false, err
	}
	if c.Bug != nil && firstFind(findings, c.Bug) >= 0 {
		return true, nil
	}
	spent := (c.Rounds > 0 && len(rounds) >= c.Rounds) || (c.Time > 0 && earlier.Seconds >= c.Time.Seconds())
	inconclusive := len(slices.DeleteFunc(slices.Clone(rounds), func(r results.Round) bool { return r.Verdict != "inconclusive" }))
	// A campaign that could not test is resumed, so that it says so again.
	return spent && earlier.WhyUntested == "" && (len(findings) > 0 || !results.TooManyInconclusive(inconclusive, len(rounds))), nil
}
