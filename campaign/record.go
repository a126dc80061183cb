package campaign

import (
	"encoding/json"
	"fmt"
	"time"

	"conan.example/conan/campaign/fault"
	"conan.example/conan/campaign/fuzz"
	"conan.example/conan/campaign/history"
	"conan.example/conan/internal/live/inject"
	"conan.example/conan/internal/live/round"
	"conan.example/conan/results"
)

const (
	passVerdict         = "pass"
	findingVerdict      = "finding"
	inconclusiveVerdict = "inconclusive"

	// The operators of the rounds that no strategy proposed. Only results of format version 1 have the second.
	calibrationOperator = "calibrate"
	withoutTermOperator = "without-term"
)

func (r *run) recordOf(result *round.Result, proposal fuzz.Proposal) results.Record {
	record := newRecord(r.tally.Rounds+1, result)
	row := &record.Round
	row.Elapsed, row.Operator = time.Since(r.began).Seconds(), proposal.Operator
	row.Setting, row.Features = proposal.Setting.String(), r.novelty.add(featuresOf(result))
	row.Fitness = fitness(result.Caused.Points[:min(len(r.weights), len(result.Caused.Points))], r.weights)
	return record
}

// outcomeOf works from the record, so that a strategy hears the same of a round after a resume, but for its openings.
func (r *run) outcomeOf(record results.Record) fuzz.Outcome {
	outcome := fuzz.Outcome{
		Fitness: record.Round.Fitness, Hits: make([]uint64, len(r.weights)), Fired: []int{}, Signatures: []string{},
		StepsReached: int(record.Round.StepsReached), Inconclusive: record.Round.Verdict == inconclusiveVerdict,
		Novelty: len(record.Round.Features),
	}
	for _, hit := range record.Hits {
		outcome.Hits[hit.Point] = uint64(hit.Count)
	}
	for _, fired := range record.Faults {
		outcome.Fired = append(outcome.Fired, int(fired.Step)-1)
	}
	for _, finding := range record.Findings {
		outcome.Signatures = append(outcome.Signatures, finding.Signature)
	}
	return outcome
}

func newRecord(number int, result *round.Result) results.Record {
	record := results.Record{Round: results.Round{
		Round: int64(number), Seconds: result.Duration.Seconds(), Verdict: passVerdict, Reason: result.Inconclusive,
		Sequence: result.Sequence.String(), Steps: int64(len(result.Sequence)), StepsReached: int64(result.StepsReached),
	}}
	if result.Inconclusive != "" {
		record.Round.Verdict = inconclusiveVerdict
	}
	for _, operation := range result.History {
		switch operation.Outcome {
		case history.OK:
			record.Round.OK++
		case history.Failed:
			record.Round.Failed++
		default:
			record.Round.Unknown++
		}
	}
	record.Round.Calls, record.Round.Checks = jsonText(callsOf(result.History)), jsonText(checksOf(result))
	record.Hits = hitsOf(result.Counts.Points[:min(len(result.Counts.Points), len(result.Setup.Build.Points))])
	for _, fired := range result.Fired {
		record.Faults = append(record.Faults, results.Fault{
			Step: int64(fired.Step + 1), Kind: string(fired.Kind), Node: int64(fired.Node), Detail: describeFired(result, fired),
			Start: fired.Start.Sub(result.Start).Seconds(), End: fired.End.Sub(result.Start).Seconds(),
		})
	}
	for _, violation := range result.Violations {
		record.Round.Verdict = findingVerdict
		id := findingID(violation)
		record.Findings = append(record.Findings, results.Finding{
			Round: int64(number), ID: id, Oracle: string(violation.Kind.Oracle()), Signature: violation.Signature(), Title: violation.Title,
			Kind: string(violation.Kind), Name: violation.Name, Detail: violation.Detail,
			Circumstances: circumstancesOf(result, violation.Cause),
			Byzantine:     result.Byzantine(), File: findingsDir + "/" + id + "/" + sequenceName,
		})
	}
	return record
}

func jsonText(value any) string {
	text, _ := json.Marshal(value) // plain structs and maps always encode
	return string(text)
}

func checksOf(result *round.Result) (checks []results.Check) {
	for _, check := range result.Checks {
		checks = append(checks, results.Check{Name: check.Name, Why: check.Why, Required: check.Required})
	}
	return checks
}

func hitsOf(counts []uint64) []results.Hit {
	var hits []results.Hit
	for point, count := range counts {
		if count > 0 {
			hits = append(hits, results.Hit{Point: int64(point), Count: int64(count)})
		}
	}
	return hits
}

func describeFired(result *round.Result, fired inject.Fired) string {
	detail := result.Sequence[fired.Step].String()
	if fired.Messages > 1 {
		detail += fmt.Sprintf(", on %d messages", fired.Messages)
	}
	return detail
}

// addTimeline keeps what a report draws of a finding's round.
func addTimeline(record *results.Record, result *round.Result) {
	record.Roles, record.Operations = nil, nil
	for _, change := range result.Roles {
		record.Roles = append(record.Roles, results.RoleChange{
			Node: int64(change.Node), Time: change.Time.Sub(result.Start).Seconds(), Role: string(change.Role), Term: change.Term,
		})
	}
	for _, o := range result.History {
		record.Operations = append(record.Operations, results.Operation{
			Client: int64(o.Client), Node: int64(o.Node), Kind: string(o.Kind), Key: o.Key, Value: o.Value, Expect: o.Expect,
			Outcome: string(o.Outcome), Read: o.Read, Swapped: o.Swapped, Error: o.Error, StartNS: int64(o.Start), EndNS: int64(o.End),
		})
	}
}

// proposalOf returns what a saved round ran. A round from before settings were saved has none.
func proposalOf(row results.Round) (proposal fuzz.Proposal, err error) {
	proposal.Operator = row.Operator
	if proposal.Sequence, err = fault.Parse(row.Sequence); err == nil && row.Setting != "" {
		err = json.Unmarshal([]byte(row.Setting), &proposal.Setting)
	}
	return proposal, err
}
