package study

import (
	"encoding/json"
	"fmt"
	"maps"

	"conan.example/conan/internal/check"
	"conan.example/conan/internal/results"
)

// groupByCause sets Honest, ListedUnder and Causes. It follows the campaign's own list, so that a report counts as the terminal did.
func (c *Campaign) groupByCause() error {
	c.Honest = map[string]bool{}
	for _, f := range c.AllFindings {
		c.Honest[f.Signature] = c.Honest[f.Signature] || !f.Byzantine
	}
	if c.Symptoms == "" {
		c.ListedUnder = rootsOf(c.AllFindings, c.Honest)
	} else if err := json.Unmarshal([]byte(c.Symptoms), &c.ListedUnder); err != nil {
		return fmt.Errorf("reading the symptoms of campaign %s: %w", c.ID, err)
	}
	maps.DeleteFunc(c.ListedUnder, func(symptom, root string) bool {
		_, hasSymptom := c.Honest[symptom]
		_, hasRoot := c.Honest[root]
		return !hasSymptom || !hasRoot
	})
	c.Causes = len(c.Honest) - len(c.ListedUnder)
	return nil
}

// rootsOf stands in for the list where the results have none, as those of a killed campaign. A signature is a symptom if most of its
// runs also had one deeper cause that explains it. One that showed without a byzantine fault never goes under one that did not.
func rootsOf(findings []results.Finding, honest map[string]bool) map[string]string {
	type run struct{ round, rerun int64 }
	causes := map[run][]check.Cause{}
	for _, f := range findings {
		causes[run{f.Round, f.Rerun}] = append(causes[run{f.Round, f.Rerun}], check.StoredCause(f.Kind, f.Name, f.Detail, f.Signature))
	}
	runs, under := map[string]int{}, map[[2]string]int{}
	for _, inRun := range causes {
		for _, cause := range inRun {
			runs[cause.Signature()]++
			under[[2]string{cause.Signature(), cause.RootAmong(inRun).Signature()}]++
		}
	}
	roots := map[string]string{}
	for pair, count := range under {
		symptom, root := pair[0], pair[1]
		if _, listed := honest[root]; listed && symptom != root && 2*count > runs[symptom] && (honest[root] || !honest[symptom]) {
			roots[symptom] = root
		}
	}
	// A root may be a symptom in most of its own runs.
	for symptom := range roots {
		for roots[roots[symptom]] != "" {
			roots[symptom] = roots[roots[symptom]]
		}
	}
	return roots
}
