package finding

import (
	"path/filepath"
	"slices"

	"conan.example/conan/campaign/internal/lab"
	"conan.example/conan/campaign/internal/shrink"
	"conan.example/conan/internal/check"
	"conan.example/conan/internal/results"
)

// A Finding is one cause, with how many rounds showed it.
type Finding struct {
	ID        string `json:"id"`
	Oracle    string `json:"oracle"`
	Signature string `json:"signature"`
	Title     string `json:"title"`
	// Round is the first that showed it.
	Round int `json:"round"`
	Count int `json:"count"`
	// Byzantine says that a byzantine fault fired in every round that showed it.
	Byzantine bool `json:"byzantine"`
	// File is the sequence that replays it.
	File string `json:"file"`
	// Shrunk is nil if File is as it was found.
	Shrunk   *Shrinking `json:"shrunk,omitempty"`
	Symptoms []Symptom  `json:"symptoms"`
	// Note comes from the known-findings file.
	Note string `json:"note,omitempty"`
}

// A Shrinking compares a shrunk sequence with the one that was found.
type Shrinking struct {
	FaultsBefore int `json:"faults_before"`
	FaultsAfter  int `json:"faults_after"`
	// Reproduced of Runs fresh runs of the result showed the signature.
	Reproduced int `json:"reproduced"`
	Runs       int `json:"runs"`
	// Original is the sequence as it was found.
	Original string `json:"original"`
}

// A Symptom is another signature that a finding explains.
type Symptom struct {
	Signature string `json:"signature"`
	Title     string `json:"title"`
	// Count is how many rounds showed it, and Alone how many of those did not show its cause.
	Count int    `json:"count"`
	Alone int    `json:"alone"`
	File  string `json:"file"`
}

// Signatures returns the finding's own, and then those of its symptoms.
func (f Finding) Signatures() []string {
	signatures := []string{f.Signature}
	for _, symptom := range f.Symptoms {
		signatures = append(signatures, symptom.Signature)
	}
	return signatures
}

// causeOf reads the cause of a stored finding.
func causeOf(f results.Finding) check.Cause {
	return check.StoredCause(f.Kind, f.Name, f.Detail, f.Signature)
}

// An attributed finding is a cause in one round, with its place among the round's others.
type attributed struct {
	results.Finding
	// root is the deepest cause that explains it, or else its own.
	cause, root check.Cause
	known       bool
}

// attribute finds the roots among the findings of one run.
func (t *Tally) attribute(findings []results.Finding) []attributed {
	var causes []check.Cause
	for _, f := range findings {
		causes = append(causes, causeOf(f))
	}
	all := make([]attributed, len(findings))
	for i, f := range findings {
		cause, root := causes[i], causes[i].RootAmong(causes)
		// A crash that nobody has listed is news, whatever else went wrong in its round.
		if t.known.covers(root, f.Byzantine) && cause.IsCrash() && !t.known.covers(cause, f.Byzantine) {
			root = cause
		}
		all[i] = attributed{Finding: f, cause: cause, root: root, known: t.known.covers(root, f.Byzantine)}
	}
	return all
}

// An entry counts the rounds that showed one cause under one root. Known and new ones have separate entries.
type entry struct {
	Finding
	cause, root check.Cause
	known       bool
	// stored is File within the campaign's folder.
	stored string
	// runs are the first few of its rounds in this run of the campaign, for shrinking to start from.
	runs []shrink.Run
	// replayedAs counts the replays of its sequence by the root that they showed.
	replayedAs map[check.Cause]int
}

func (e *entry) isRoot() bool { return e.root == e.cause }

func (t *Tally) find(cause, root check.Cause, known bool) *entry {
	if i := slices.IndexFunc(t.entries, func(e *entry) bool { return e.cause == cause && e.root == root && e.known == known }); i >= 0 {
		return t.entries[i]
	}
	return nil
}

// entryFor returns an entry with no count yet if the finding is the first of its kind.
func (t *Tally) entryFor(shown attributed) *entry {
	e := t.find(shown.cause, shown.root, shown.known)
	if e == nil {
		e = &entry{cause: shown.cause, root: shown.root, known: shown.known, Finding: Finding{
			ID: shown.ID, Oracle: shown.Oracle, Signature: shown.Signature, Title: shown.Title, Byzantine: shown.Byzantine,
			Note: t.known.note(shown.cause, shown.Byzantine),
		}}
		t.entries = append(t.entries, e)
	}
	return e
}

func (t *Tally) count(shown attributed) {
	e := t.entryFor(shown)
	if e.Count++; e.Count == 1 {
		e.Round, e.stored, e.File = int(shown.Round), shown.File, filepath.Join(t.Out, shown.File)
	}
	e.Byzantine = e.Byzantine && shown.Byzantine
}

// suspects returns the findings that could be the cause of one that showed alone. A known or byzantine
// finding takes in none that is not, since that would change the exit code.
func (t *Tally) suspects(e *entry) []*entry {
	return slices.DeleteFunc(slices.Clone(t.entries), func(other *entry) bool {
		return !other.isRoot() || other.known != e.known || other.Byzantine != e.Byzantine || !other.cause.Explains(e.cause)
	})
}

// listedUnder returns the finding that an entry is listed under, which may be the entry itself. A signature
// that showed alone is a symptom only on evidence: replays of its sequence mostly show the deeper cause,
// or, if replays say nothing, most rounds that showed it also showed that cause.
func (t *Tally) listedUnder(e *entry) *entry {
	if !e.isRoot() {
		return t.listedUnder(t.find(e.root, e.root, e.known))
	}
	for _, suspect := range t.suspects(e) {
		together, alone := e.replayedAs[suspect.cause], e.replayedAs[e.cause]
		if together == 1 && alone == 0 {
			together = 0 // one replay may have met an unrelated bug
		}
		if symptom := t.find(e.cause, suspect.cause, e.known); together == alone && symptom != nil {
			together, alone = symptom.Count, e.Count
		}
		if together > alone {
			return t.listedUnder(suspect)
		}
	}
	return e
}

// group lists the entries by cause.
func (t *Tally) group() {
	t.Findings, t.KnownFindings, t.KnownNotSeen = []Finding{}, []Finding{}, []string{}
	for _, e := range t.entries {
		switch {
		case t.listedUnder(e) != e:
		case e.known:
			t.KnownFindings = append(t.KnownFindings, t.withSymptoms(e))
		default:
			t.Findings = append(t.Findings, t.withSymptoms(e))
		}
	}
	for _, listed := range t.known {
		if !slices.ContainsFunc(t.entries, func(e *entry) bool { return e.cause.IsNamedBy(listed.Signature) }) {
			t.KnownNotSeen = append(t.KnownNotSeen, listed.Signature)
		}
	}
}

func (t *Tally) withSymptoms(cause *entry) Finding {
	finding := cause.Finding
	finding.Symptoms = []Symptom{}
	for _, e := range t.entries {
		if e == cause || t.listedUnder(e) != cause {
			continue
		}
		i := slices.IndexFunc(finding.Symptoms, func(s Symptom) bool { return s.Signature == e.Signature })
		if i < 0 {
			i, finding.Symptoms = len(finding.Symptoms), append(finding.Symptoms, Symptom{Signature: e.Signature, Title: e.Title, File: e.File})
		}
		symptom := &finding.Symptoms[i]
		if symptom.Count += e.Count; e.isRoot() {
			symptom.Alone, symptom.File = e.Count, e.File
			finding.Round = min(finding.Round, e.Round)
			finding.Count += e.Count
		}
	}
	return finding
}

// Symptoms maps each signature that is listed only as a symptom to that of a finding which it is listed under.
func (t *Tally) Symptoms() map[string]string {
	listed, under := slices.Concat(t.KnownFindings, t.Findings), map[string]string{}
	for _, f := range listed {
		for _, symptom := range f.Symptoms {
			under[symptom.Signature] = f.Signature
		}
	}
	for _, f := range listed {
		delete(under, f.Signature)
	}
	return under
}

// HasAll reports whether earlier rounds have shown every finding of a result.
func (t *Tally) HasAll(result *lab.Result) bool {
	return !slices.ContainsFunc(result.Causes(), func(cause check.Cause) bool {
		return !slices.ContainsFunc(t.entries, func(e *entry) bool { return e.cause == cause })
	})
}
