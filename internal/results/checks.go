package results

import (
	"encoding/json"
	"slices"
)

// A Check is an entry of Round.Checks.
type Check struct {
	Name string `json:"check"`
	// Why is the reason that it did not run, or "" if it did.
	Why string `json:"why"`
	// Required says that rounds of which none ran it have not tested the target.
	Required bool `json:"required,omitempty"`
}

// Checks sums up the checks of several rounds. A check has run if it has in any of them.
type Checks []Check

// Add takes a round's Checks column, which is empty in the results of format version 1.
func (all *Checks) Add(column string) {
	var inRound []Check
	_ = json.Unmarshal([]byte(column), &inRound)
	for _, check := range inRound {
		i := slices.IndexFunc(*all, func(other Check) bool { return other.Name == check.Name })
		if i < 0 {
			*all = append(*all, check)
		} else if sum := &(*all)[i]; check.Why == "" || sum.Why != "" && !sum.Required {
			*sum = check
		}
	}
}

// Split returns the names of the checks that ran, and the others with their reasons.
func (all Checks) Split() (ran []string, off []Check) {
	ran, off = []string{}, []Check{}
	for _, check := range all {
		if check.Why == "" {
			ran = append(ran, check.Name)
		} else {
			off = append(off, Check{Name: check.Name, Why: check.Why})
		}
	}
	return ran, off
}
