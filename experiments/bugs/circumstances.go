package bugs

import (
	"fmt"
	"slices"
	"strings"

	"conan.example/conan/campaign"
	"conan.example/conan/internal/results"
)

// evidence is a signature, the file that replays it, and how many runs showed it.
type evidence struct {
	signature, file string
	runs            int
}

// shownBy returns the signature of this bug that most runs showed, as a finding or a symptom, or else no signature. A replay saves no
// table of findings, so their circumstances come from its sequence file and the faults that fired.
func (b *Bug) shownBy(replay *campaign.ReplaySummary, nodes int) evidence {
	words := append(slices.Clone(b.words), fmt.Sprint("nodes=", nodes))
	for kind, count := range replay.FaultsFired {
		if count > 0 {
			words = append(words, string(kind))
		}
	}
	circumstances := strings.Join(words, " ")
	var best evidence
	// One signature may be listed under several findings, each with its own runs.
	runs := map[string]int{}
	for _, finding := range replay.Findings {
		shown := []evidence{{finding.Signature, finding.File, finding.Count}}
		rows := []results.Finding{{Signature: finding.Signature, Byzantine: finding.Byzantine, Circumstances: circumstances}}
		for _, symptom := range finding.Symptoms {
			row := results.Finding{Signature: symptom.Signature, Byzantine: finding.Byzantine, Circumstances: circumstances}
			if symptom.Alone == 0 {
				row.Circumstances += " symptom"
			}
			rows, shown = append(rows, row), append(shown, evidence{symptom.Signature, symptom.File, symptom.Count})
		}
		for at, one := range shown {
			if !b.Shows(rows[at]) {
				continue
			}
			if runs[one.signature] += one.runs; best.signature == "" || runs[one.signature] > best.runs {
				best = evidence{one.signature, one.file, runs[one.signature]}
			}
		}
	}
	return best
}
