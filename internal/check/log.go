package check

import (
	"fmt"
	"slices"
	"strings"

	"conan.example/conan/internal/history"
)

// OneLog judges the appends of h, no two of which have the same value, and the reads of each node's copy of the log.
//
// A copy may be behind, so a read may end early. But it has no record twice, and none that nobody appended. Unless
// the system is eventual, every read is the start of one and the same log, in which a record comes after all that were
// acknowledged before its append began. And a final read has every acknowledged record.
func OneLog(h history.History, promise history.Consistency) []Violation {
	judge := logJudge{appends: map[string]*history.Operation{}}
	for _, op := range matching(h, func(op *history.Operation) bool { return op.Kind == history.Append }) {
		if judge.appends[op.Value] = op; op.Outcome == history.OK {
			judge.acknowledged = append(judge.acknowledged, op)
		}
	}
	slices.SortStableFunc(judge.acknowledged, byEnd)
	for _, read := range matching(h, func(op *history.Operation) bool { return op.Kind == history.Records && op.Outcome == history.OK }) {
		records := strings.Fields(read.Read)
		if judge.eachOnce(read, records) && promise != history.Eventual {
			judge.inOneOrder(read, records)
			judge.withoutGaps(read, records)
		}
	}
	return judge.found
}

type logJudge struct {
	appends map[string]*history.Operation
	// acknowledged is in the order of the replies.
	acknowledged []*history.Operation
	// longest is the read that has shown the most records so far.
	longest        *history.Operation
	longestRecords []string
	found          distinct
}

func (j *logJudge) report(cause, title, evidence string, ops ...*history.Operation) {
	j.found.addAbout(cause, title, "Each acknowledged record is in the log once, at the same place on every node.", evidence, ops)
}

// eachOnce reports whether each of the records was appended, and is there once.
func (j *logJudge) eachOnce(read *history.Operation, records []string) bool {
	seen := map[string]bool{}
	for _, record := range records {
		switch op := j.appends[record]; {
		case op == nil || read.End < op.Start:
			j.report("a record that nobody appended", "The log has a record that no client had appended", fmt.Sprintf("Nobody had appended %.100q:", record), read)
		case op.Outcome == history.Failed:
			j.report("a failed append is stored", "An append that was refused is in the log all the same", fmt.Sprintf("%q was refused (%s), and is there:", record, op.Error), op, read)
		case seen[record]:
			j.report("a record is stored more than once", "One append is in the log more than once", fmt.Sprintf("%q was appended once, and is there again:", record), op, read)
		default:
			seen[record] = true
			continue
		}
		return false
	}
	return true
}

func (j *logJudge) inOneOrder(read *history.Operation, records []string) {
	for i := range min(len(records), len(j.longestRecords)) {
		if records[i] != j.longestRecords[i] {
			j.report("two reads show different logs", "Two reads of the log have different records at the same place",
				fmt.Sprintf("Record %d is %q in the first of these reads, and %q in the second:", i+1, j.longestRecords[i], records[i]), j.longest, read)
			return
		}
	}
	if len(records) > len(j.longestRecords) {
		j.longest, j.longestRecords = read, records
	}
}

// withoutGaps finds an acknowledged record that is missing, or that comes after one whose append began later.
func (j *logJudge) withoutGaps(read *history.Operation, records []string) {
	const lost, lostTitle = "an acknowledged record is lost", "A record that had been acknowledged is missing from the log"
	due, seen := j.acknowledged, map[string]bool{}
	for _, record := range records {
		later := j.appends[record]
		for ; len(due) > 0 && due[0].End < later.Start; due = due[1:] {
			switch earlier := due[0]; {
			case seen[earlier.Value]:
				continue
			case slices.Contains(records, earlier.Value):
				j.report("records are out of order", "A record is in the log before one that had been acknowledged earlier",
					fmt.Sprintf("%q was acknowledged before %q was sent, and comes after it:", earlier.Value, record), earlier, later, read)
			default:
				j.report(lost, lostTitle, fmt.Sprintf("%q was acknowledged before %q was sent, and a read has only the second:", earlier.Value, record), earlier, later, read)
			}
			return
		}
		seen[record] = true
	}
	for _, op := range due {
		if read.Final && op.End < read.Start && !seen[op.Value] {
			j.report(lost, lostTitle, fmt.Sprintf("%q was acknowledged, and a node lacks it after its time to catch up:", op.Value), op, read)
			return
		}
	}
}
