// Package rows turns judged rounds into the rows of a campaign's results, and reads them back for a strategy.
// It imports lab, fuzz, fault and the packages under internal.
package rows

import (
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"maps"
	"slices"
	"strings"

	"conan.example/conan/campaign/fault"
	"conan.example/conan/campaign/fuzz"
	"conan.example/conan/campaign/internal/lab"
	"conan.example/conan/internal/check"
	"conan.example/conan/internal/history"
	"conan.example/conan/internal/results"
)

// The verdicts.
const (
	pass         = "pass"
	found        = "finding"
	Inconclusive = "inconclusive"
)

// The operators of the rounds that no strategy proposed. Only results of format version 1 have the second.
const (
	Calibration = "calibrate"
	WithoutTerm = "without-term"
)

// Outcome works from the rows, so that a strategy hears the same of a round after a resume, but for its openings.
func Outcome(saved results.Rows, points int) fuzz.Outcome {
	outcome := fuzz.Outcome{
		Fitness: saved.Round.Fitness, Hits: make([]uint64, points), Fired: []int{}, Signatures: []string{},
		StepsReached: int(saved.Round.StepsReached), Inconclusive: saved.Round.Verdict == Inconclusive,
		Novelty: len(saved.Round.Features),
	}
	for _, hit := range saved.Hits {
		outcome.Hits[hit.Point] = uint64(hit.Count)
	}
	for _, fired := range saved.Faults {
		outcome.Fired = append(outcome.Fired, int(fired.Step)-1)
	}
	for _, finding := range saved.Findings {
		outcome.Signatures = append(outcome.Signatures, finding.Signature)
	}
	return outcome
}

// Of returns the rows of a round, without what only a campaign knows.
func Of(number int, result *lab.Result) results.Rows {
	saved := results.Rows{Round: results.Round{
		Round: int64(number), Seconds: result.Took.Seconds(), Digest: result.Digest, Verdict: pass, Reason: result.Inconclusive,
		Sequence: result.Sequence.String(), Steps: int64(len(result.Sequence)), StepsReached: int64(result.StepsReached),
	}}
	if result.Inconclusive != "" {
		saved.Round.Verdict = Inconclusive
	}
	for _, operation := range result.History {
		switch operation.Outcome {
		case history.OK:
			saved.Round.OK++
		case history.Failed:
			saved.Round.Failed++
		default:
			saved.Round.Unknown++
		}
	}
	saved.Round.Calls, saved.Round.Checks = jsonText(CallsOf(result.History)), Checks(result)
	saved.Hits = Hits(result.Counts.Points[:min(len(result.Counts.Points), len(result.Lab.Build.Points))])
	for _, fired := range result.Fired {
		saved.Faults = append(saved.Faults, results.Fault{
			Step: int64(fired.Step + 1), Kind: string(result.Sequence[fired.Step].Kind), Node: int64(fired.Node), Detail: result.Describe(fired),
			Start: fired.Start.Seconds(), End: fired.End.Seconds(),
		})
	}
	for _, violation := range result.Violations {
		saved.Round.Verdict = found
		saved.Findings = append(saved.Findings, results.Finding{
			Round: int64(number), ID: FindingID(violation), Oracle: string(violation.Kind.Oracle()), Signature: violation.Signature(), Title: violation.Title,
			Kind: string(violation.Kind), Name: violation.Name, Detail: violation.Detail,
			Circumstances: circumstancesOf(result, violation.Cause),
			Byzantine:     result.Byzantine(),
		})
	}
	return saved
}

func jsonText(value any) string {
	text, _ := json.Marshal(value) // plain structs and maps always encode
	return string(text)
}

// Hits has a row for each point that was reached.
func Hits(counts []uint64) []results.Hit {
	var hits []results.Hit
	for point, count := range counts {
		if count > 0 {
			hits = append(hits, results.Hit{Point: int64(point), Count: int64(count)})
		}
	}
	return hits
}

// AddTimeline keeps what a report draws of a finding's round.
func AddTimeline(saved *results.Rows, result *lab.Result) {
	saved.Roles, saved.Operations = nil, nil
	for _, change := range result.Roles {
		saved.Roles = append(saved.Roles, results.RoleChange{
			Node: int64(change.Node), Time: change.Time.Seconds(), Role: string(change.Role), Term: change.Term,
		})
	}
	for _, o := range result.History {
		saved.Operations = append(saved.Operations, results.Operation{
			Client: int64(o.Client), Node: int64(o.Node), Kind: string(o.Kind), Key: o.Key, Value: o.Value, Expect: o.Expect,
			Outcome: string(o.Outcome), Read: o.Read, Swapped: o.Swapped, Error: o.Error, StartNS: int64(o.Start), EndNS: int64(o.End),
		})
	}
}

// Proposal returns what a saved round ran.
func Proposal(row results.Round) (proposal fuzz.Proposal, err error) {
	proposal.Operator = row.Operator
	if proposal.Sequence, err = fault.Parse(row.Sequence); err == nil {
		err = json.Unmarshal([]byte(row.Setting), &proposal.Setting)
	}
	return proposal, err
}

// Checks returns a round's column of that name.
func Checks(result *lab.Result) string {
	var checks []results.Check
	for _, check := range result.Checks {
		checks = append(checks, results.Check{Name: check.Name, Why: check.Why, Required: check.Required})
	}
	return jsonText(checks)
}

// FindingID is the same for every round with the violation's signature.
func FindingID(violation check.Violation) string {
	sum := sha256.Sum256([]byte(violation.Signature()))
	return fmt.Sprintf("%s-%x", violation.Kind.Oracle(), sum[:3])
}

// circumstancesOf gives results.Finding.Circumstances.
func circumstancesOf(result *lab.Result, cause check.Cause) string {
	words := map[string]bool{fmt.Sprint("nodes=", result.Nodes): true}
	for _, fired := range result.Fired {
		words[string(result.Sequence[fired.Step].Kind)] = true
	}
	for _, operation := range result.History {
		words[string(operation.Kind)] = true
	}
	for name, value := range result.Knobs {
		words[name+"="+value] = true
	}
	if cause.RootAmong(result.Causes()) != cause {
		words["symptom"] = true
	}
	return strings.Join(slices.Sorted(maps.Keys(words)), " ")
}
