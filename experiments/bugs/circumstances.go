package bugs

import (
	"fmt"
	"slices"
	"strings"

	"conan.example/conan/campaign"
	"conan.example/conan/internal/results"
)

// shownBy returns the signature of a finding or symptom that is this bug, or "". A replay saves no
// table of findings, so their circumstances come from its sequence file and the faults that fired.
func (b *Bug) shownBy(replay *campaign.ReplaySummary, nodes int) string {
	words := append(slices.Clone(b.calls), fmt.Sprint("nodes=", nodes))
	for kind, count := range replay.FaultsFired {
		if count > 0 {
			words = append(words, string(kind))
		}
	}
	circumstances := strings.Join(words, " ")
	for _, finding := range replay.Findings {
		rows := []results.Finding{{Signature: finding.Signature, Byzantine: finding.Byzantine, Circumstances: circumstances}}
		for _, symptom := range finding.Symptoms {
			row := results.Finding{Signature: symptom.Signature, Byzantine: finding.Byzantine, Circumstances: circumstances}
			if symptom.Alone == 0 {
				row.Circumstances += " symptom"
			}
			rows = append(rows, row)
		}
		if at := slices.IndexFunc(rows, b.Shows); at >= 0 {
			return rows[at].Signature
		}
	}
	return ""
}
