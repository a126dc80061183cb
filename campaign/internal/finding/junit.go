package finding

import (
	"encoding/xml"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"conan.example/conan/campaign/internal/trace"
	"conan.example/conan/internal/exit"
)

// These are the elements that Jenkins's junit-10.xsd allows and GitLab reads. GitLab tells tests apart by
// class and name, and shows a failure's text but not its message.
type (
	junitSuites struct {
		XMLName xml.Name   `xml:"testsuites"`
		Suite   junitSuite `xml:"testsuite"`
	}
	junitSuite struct {
		Name     string      `xml:"name,attr"`
		Tests    int         `xml:"tests,attr"`
		Failures int         `xml:"failures,attr"`
		Errors   int         `xml:"errors,attr"`
		Skipped  int         `xml:"skipped,attr"`
		Time     string      `xml:"time,attr"`
		Cases    []junitCase `xml:"testcase"`
	}
	junitCase struct {
		Class   string        `xml:"classname,attr"`
		Name    string        `xml:"name,attr"`
		Time    string        `xml:"time,attr"`
		Failure *junitOutcome `xml:"failure"`
		Error   *junitOutcome `xml:"error"`
		Skipped *junitOutcome `xml:"skipped"`
		Output  string        `xml:"system-out,omitempty"`
	}
	junitOutcome struct {
		Message string `xml:"message,attr"`
		Text    string `xml:",chardata"`
	}
)

// A JUnit report has a test for the run as a whole, and one for each finding.
type JUnit struct {
	Command, Target string
	Tally           *Tally
	Strict          bool
	// Failure is why the run could not test, or did not finish.
	Failure error
}

// CheckJUnit finds what is wrong with the report's path, and leaves the file as it is.
func CheckJUnit(path string) error {
	if info, err := os.Stat(path); err == nil && info.IsDir() {
		return exit.Inputf("%s is a folder; --junit takes a file", path)
	} else if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return exit.Inputf("cannot write the JUnit report: %w", err)
	}
	return nil
}

// ErrUnfinished stands in the report while a run lasts, so that one that dies leaves no older report to be read.
var ErrUnfinished = errors.New("it ended before it could report; its standard error says why")

// FailJUnit reports a run that has no results. A command that is refused writes nothing.
func FailJUnit(path, command string, failure error) error {
	if exit.Code(failure) == exit.BadInput {
		return nil
	}
	if err := (JUnit{Command: command, Tally: NewTally("", 0, nil), Failure: failure}).Write(path); err != nil {
		return exit.Inputf("%w", err)
	}
	return nil
}

// Write does nothing if path is empty.
func (r JUnit) Write(path string) error { return r.suite().write(path) }

func (s junitSuite) write(path string) error {
	if path == "" {
		return nil
	}
	text, err := xml.MarshalIndent(junitSuites{Suite: s}, "", "  ")
	if err == nil {
		err = os.MkdirAll(filepath.Dir(path), 0o755)
	}
	if err == nil {
		err = os.WriteFile(path, []byte(xml.Header+string(text)+"\n"), 0o644)
	}
	if err != nil {
		return fmt.Errorf("writing the JUnit report: %w", err)
	}
	return nil
}

func (r JUnit) suite() junitSuite {
	t := r.Tally
	suite := junitSuite{Name: strings.TrimSpace("conan " + r.Command + " " + r.Target), Time: fmt.Sprintf("%.3f", t.Seconds)}
	whole := junitCase{Class: "conan", Name: r.Command, Time: suite.Time, Output: fmt.Sprintf("%d rounds, %d inconclusive; %d operations ok; %d faults fired",
		t.Rounds, t.Inconclusive, t.Operations, t.Fired())}
	for _, check := range t.ChecksOff {
		whole.Output += "\nNot checked: " + check.Name + ", because " + trace.Printable(check.Why)
	}
	for _, signature := range t.KnownNotSeen {
		whole.Output += "\nKnown, but not seen: " + signature
	}
	if r.Failure != nil {
		text := trace.Printable(r.Failure.Error())
		message, _, _ := strings.Cut(text, "\n")
		whole.Error, suite.Errors = &junitOutcome{message, text}, 1
	}
	suite.Cases = append(suite.Cases, whole)
	for _, f := range t.Findings {
		c := junitCaseOf(f, "conan."+f.Oracle)
		if f.Byzantine && !r.Strict {
			c.Skipped = &junitOutcome{Message: "byzantine: seen only with a forged term or a corrupt file"}
			suite.Skipped++
		} else {
			c.Failure, c.Output = &junitOutcome{trace.Printable(f.Title), c.Output}, ""
			suite.Failures++
		}
		suite.Cases = append(suite.Cases, c)
	}
	for _, f := range t.KnownFindings {
		c := junitCaseOf(f, "conan.known")
		c.Skipped = &junitOutcome{Message: trace.Printable(strings.TrimSuffix("known: "+f.Note, ": "))}
		suite.Skipped++
		suite.Cases = append(suite.Cases, c)
	}
	suite.Tests = len(suite.Cases)
	return suite
}

func junitCaseOf(f Finding, class string) junitCase {
	// A CI server keeps the report, but perhaps not the folder.
	explanation, err := os.ReadFile(filepath.Join(filepath.Dir(f.File), explanationName))
	if err != nil {
		explanation = []byte(f.Title + "\n" + f.File)
	}
	return junitCase{Class: class, Name: trace.Printable(f.Signature), Time: "0", Output: trace.Printable(string(explanation))}
}
