package plan

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"

	"conan.example/conan/experiments/bugs"
	"conan.example/conan/internal/suggest"
	"conan.example/conan/internal/system"
	"conan.example/conan/internal/yamlfile"
)

// A place is where an experiment stands in its file.
type place struct {
	doc    *yamlfile.Document
	prefix string
}

func (at place) has(key string) bool { return at.doc.Has(at.prefix + key) }

func (at place) errorf(key, format string, args ...any) error {
	return at.doc.Errorf(at.prefix+key, format, args...)
}

func (p *Plan) add(e Experiment, at place) (err error) {
	kinds := slices.Sorted(maps.Keys(keysOf))
	if e.Kind, err = suggest.Choose("kind", e.Kind, kinds); err != nil {
		return at.errorf("kind", "%w", err)
	}
	for _, kind := range kinds {
		for _, key := range keysOf[kind] {
			if at.has(key) && !slices.Contains(keysOf[e.Kind], key) {
				return at.errorf(key, "an experiment of the kind %s takes no %q", e.Kind, key)
			}
		}
	}
	if e.Profile, err = suggest.Choose("profile", cmp.Or(e.Profile, "default"), []string{"default", "paper"}); err != nil {
		return at.errorf("profile", "%w", err)
	}
	if e.Engine, err = suggest.Choose("engine", cmp.Or(e.Engine, "auto"), []string{"auto", "sim", "live"}); err != nil {
		return at.errorf("engine", "%w", err)
	}
	e.Name = cmp.Or(e.Name, e.Kind)
	switch {
	case !plainName.MatchString(e.Name):
		return at.errorf("name", "the name %q must have only letters, digits, dots and dashes", e.Name)
	case slices.ContainsFunc(p.experiments, func(other Experiment) bool { return strings.EqualFold(other.Name, e.Name) }):
		return at.errorf("name", "two experiments are called %q; give one a \"name\" of its own", e.Name)
	case len(e.Targets)+len(e.Bugs) == 0:
		return at.errorf("", "the experiment %s has nothing to run on; list its %s", e.Name, keysOf[e.Kind][0])
	}
	if err := cmp.Or(e.checkBudget(at), p.checkLists(&e, at)); err != nil {
		return err
	}
	e.Repetitions = max(1, e.Repetitions)
	p.experiments = append(p.experiments, e)
	return nil
}

func (e Experiment) checkBudget(at place) error {
	for _, count := range []struct {
		key              string
		value, low, high int
	}{{"nodes", e.Nodes, 1, system.MaxNodes}, {"repetitions", e.Repetitions, 1, maxRepetitions}, {"rounds", e.Rounds, 1, 1e6}, {"bisections", e.Bisections, 0, 10}} {
		if at.has(count.key) && (count.value < count.low || count.value > count.high) {
			return at.errorf(count.key, "%s must be from %d to %d, not %d", count.key, count.low, count.high, count.value)
		}
	}
	switch {
	case at.has("time") && e.Time <= 0:
		return at.errorf("time", "time must be above 0")
	case at.has("total_time") && e.TotalTime <= 0:
		return at.errorf("total_time", "total_time must be above 0")
	case e.Kind == Delays && e.Cap <= 0:
		return at.errorf("cap", "the experiment %s needs a \"cap\", the longest delay to try, such as 8s", e.Name)
	case e.Kind == Overhead && e.Time == 0:
		return at.errorf("", "the experiment %s needs a \"time\" to write for, such as 20s", e.Name)
	case e.Kind != Delays && e.Time == 0 && e.Rounds == 0 && e.TotalTime == 0:
		return at.errorf("", "the experiment %s needs a budget: \"rounds\", \"time\" or both, or on bugs a \"total_time\"", e.Name)
	}
	return nil
}

// checkLists puts each entry in its usual spelling, and fills in the lists that were left out.
func (p *Plan) checkLists(e *Experiment, at place) error {
	if len(e.Strategies) == 0 {
		e.Strategies = []string{Default}
	}
	if len(e.Points) == 0 {
		e.Points = []string{staticPoints}
	}
	for _, list := range []struct {
		key     string
		entries []string
		settle  func(string) (string, error)
	}{
		{"targets", e.Targets, p.settleTarget}, {"points", e.Points, p.settlePoints},
		{"strategies", e.Strategies, func(name string) (string, error) { return suggest.Choose("strategy", name, p.strategies()) }},
	} {
		for i, written := range list.entries {
			entry, err := list.settle(written)
			if err == nil && slices.ContainsFunc(list.entries[:i], func(other string) bool { return FolderName(other) == FolderName(entry) }) {
				err = fmt.Errorf("%s has %q twice", list.key, FolderName(entry))
			}
			if err != nil {
				return at.errorf(fmt.Sprint(list.key, ".", i), "%w", err)
			}
			list.entries[i] = entry
		}
	}
	return p.expandBugs(e, at)
}

// expandBugs puts the members of each group in its place. Groups may overlap.
func (p *Plan) expandBugs(e *Experiment, at place) error {
	written := e.Bugs
	e.Bugs = nil
	for i, name := range written {
		selected, err := bugs.Select(name)
		if err != nil {
			return at.errorf(fmt.Sprint("bugs.", i), "%w", err)
		}
		for _, bug := range selected {
			if p.bugs[bug.ID] = bug; !slices.Contains(e.Bugs, bug.ID) {
				e.Bugs = append(e.Bugs, bug.ID)
			}
		}
	}
	return nil
}
