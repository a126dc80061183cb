package finding

import (
	"os"
	"path/filepath"

	"conan.example/conan/campaign/internal/trace"
)

// A Retest is what the replays of one saved finding showed.
type Retest struct {
	File    string `json:"file"`
	Outcome string `json:"outcome"`
	Runs    int    `json:"runs"`
	// Error says why it is untested.
	Error    string    `json:"error,omitempty"`
	Findings []Finding `json:"findings"`
}

// The outcomes.
const (
	Fixed    = "fixed"
	Back     = "back"
	Other    = "other" // its replays showed another finding
	Untested = "untested"
)

// SequenceIn returns the path of the sequence in a finding's folder.
func SequenceIn(dir string) string { return filepath.Join(dir, sequenceName) }

// IsFolder reports whether path is a finding's folder as Conan writes it, and not just one with a sequence.yaml.
func IsFolder(path string) bool {
	_, err := os.Stat(filepath.Join(path, explanationName))
	return err == nil
}

// WriteRetests writes a JUnit report with a test for each saved finding. It does nothing if path is empty.
func WriteRetests(path string, retests []Retest) error {
	suite := junitSuite{Name: "conan regress", Tests: len(retests), Time: "0"}
	for _, retest := range retests {
		c := junitCase{Class: "conan.regress", Name: trace.Printable(retest.File), Time: "0"}
		if retest.Outcome == Untested {
			c.Error = &junitOutcome{"could not test", trace.Printable(retest.Error)}
			suite.Errors++
		} else if retest.Outcome != Fixed {
			c.Failure = &junitOutcome{trace.Printable(retest.Findings[0].Title), junitCaseOf(retest.Findings[0], "").Output}
			suite.Failures++
		}
		suite.Cases = append(suite.Cases, c)
	}
	return suite.write(path)
}
