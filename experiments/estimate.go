package experiments

import (
	"fmt"
	"time"

	"conan.example/conan/campaign"
	"conan.example/conan/experiments/internal/plan"
)

const (
	// A campaign on two cores finishes a round in about this many of its target's election timeouts.
	roundTimeouts     = 12
	calibrationRounds = 2
	buildTime         = 40 * time.Second
)

// builds names the binaries that the piece needs.
func (c piece) builds() []string {
	build := c.subject.Target + " " + c.PointSet
	switch {
	case c.Bug != nil && (c.Bug.Seeded || c.Bug.PutBack):
		return []string{build + " " + c.Bug.ID}
	case c.Kind == plan.Overhead:
		return []string{build, c.subject.Target + " plain"}
	}
	return []string{build}
}

// expected is how long the piece takes if it uses all of its budget, building aside.
func (c piece) expected() time.Duration {
	round := roundTimeouts * c.subject.Timing.Election
	switch {
	case c.TotalTime > 0:
		return c.TotalTime / time.Duration(c.Repetitions)
	case c.Kind == plan.Overhead:
		return campaign.Bench{System: c.subject.System}.LatencyTime(c.Time)
	case c.Kind == plan.Delays:
		return campaign.Bench{System: c.subject.System}.DelaysTime(c.Bisections)
	case c.Rounds == 0 || (c.Time > 0 && c.Time < time.Duration(c.Rounds)*round):
		return c.Time + calibrationRounds*round
	}
	return time.Duration(c.Rounds+calibrationRounds) * round
}

func roughly(seconds float64) string {
	switch span := time.Duration(seconds) * time.Second; {
	case span < 2*time.Minute:
		return fmt.Sprintf("%.0f s", seconds)
	case span < 3*time.Hour:
		return fmt.Sprintf("%.0f min", span.Minutes())
	default:
		return fmt.Sprintf("%.1f h", span.Hours())
	}
}
