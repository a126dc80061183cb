package check

import (
	"fmt"
	"slices"
	"sort"
	"strings"
	"time"

	"conan.example/conan/internal/history"
)

// An Anomaly is the way in which a history is not linearizable.
type Anomaly string

// The anomalies.
const (
	StaleRead       Anomaly = "stale read"           // a read returned a value that had been replaced
	LostWrite       Anomaly = "lost write"           // the same, and the acknowledged write that replaced it is gone for good
	UnwrittenValue  Anomaly = "unwritten value"      // an operation saw a value that no write can have stored by then
	FailedWriteSeen Anomaly = "failed write is seen" // it saw that of a write which was reported to have no effect
	WrongSwap       Anomaly = "cas on a wrong value" // a CAS swapped, though the key cannot have held what it expected
	RefusedCAS      Anomaly = "refused cas"          // a CAS did not swap, though the key held what it expected
	NoOrder         Anomaly = "no order"             // any other
)

// A Breach is one place where a history is not linearizable.
type Breach struct {
	Key     string
	Anomaly Anomaly
	// Witness is the few operations that show it. The last is the one that no order can explain.
	Witness history.History
	// Explanation tells what the witness shows: a sentence, then a line for each operation.
	Explanation string
}

// A culprit is an operation that no order explains.
type culprit struct {
	op      *history.Operation
	anomaly Anomaly
	// source wrote the value that op saw, dated proves that it had done so by some time, and newer shows another
	// value after that. For a refused CAS, dated saw the value still there afterwards. Each may be nil.
	source, dated, newer *history.Operation
}

// A sighting says that the key held a value at some moment from since to the end of op.
type sighting struct {
	op    *history.Operation
	value string
	since time.Duration
}

// freshest is the sighting that began last of some, and the one that did of those with another value.
type freshest [2]*sighting

func (f freshest) with(s *sighting) freshest {
	switch {
	case f[0] == nil || s.since > f[0].since:
		return freshest{s, f.otherThan(s.value)}
	case s.value != f[0].value && (f[1] == nil || s.since > f[1].since):
		return freshest{f[0], s}
	}
	return f
}

func (f freshest) otherThan(value string) *sighting {
	if f[0] != nil && f[0].value == value {
		return f[1]
	}
	return f[0]
}

// setAsidePlainCulprits fills r.ops, in one pass, with all but the operations that need no search to be refuted:
// those that saw a value which nobody had written, or which had surely been replaced before they began.
func (r *register) setAsidePlainCulprits() {
	firstSeen := map[string]*history.Operation{}
	// fresh[i] is of the sightings in r.ops[:i].
	fresh := make([]freshest, 1, len(r.all)+1)
	for _, op := range r.all {
		if seen, shown := valueBefore(op); shown {
			ended := sort.Search(len(r.ops), func(i int) bool { return r.ops[i].End >= op.Start })
			if found, ok := r.refute(op, firstSeen[seen], fresh[ended].otherThan(seen)); ok {
				r.culprits = append(r.culprits, found)
				if op = withoutClaim(op); op == nil {
					continue
				}
			} else if firstSeen[seen] == nil && r.writes.only(seen) != nil {
				firstSeen[seen] = op
			}
		}
		now := fresh[len(r.ops)]
		if value, shown := valueAfter(op); shown {
			s := &sighting{op, value, op.Start}
			if write := r.writes.only(value); write != nil {
				s.since = max(s.since, write.Start)
			}
			now = now.with(s)
		}
		r.ops, fresh = append(r.ops, op), append(fresh, now)
	}
}

// refute holds what op saw to the writes of that value, to the first operation that saw it if it is unique, and
// to the last sighting of another value before op began.
func (r *register) refute(op, firstSeen *history.Operation, other *sighting) (found culprit, refuted bool) {
	seen, _ := valueBefore(op)
	found = culprit{op: op, source: r.writes.latestBegunBy(seen, op.End)}
	if found.source == nil && seen != "" {
		found.anomaly = UnwrittenValue
		if writes := r.writes[seen]; writes != nil && writes.denied != nil && writes.denied.Start <= op.End {
			found.anomaly, found.source = FailedWriteSeen, writes.denied
		}
		return found, true
	}
	if other == nil {
		return found, false
	}
	found.anomaly, found.newer = StaleRead, other.op
	if op.Kind == history.CAS {
		found.anomaly = WrongSwap
	}
	if found.source == nil || latestEffect(found.source) < other.since {
		return found, true
	}
	found.dated = firstSeen
	return found, firstSeen != nil && firstSeen.End < other.since
}

// withoutClaim returns op without what it says that it found: a put for a CAS that wrote, and nil for a mere read.
func withoutClaim(op *history.Operation) *history.Operation {
	if !mayWrite(op) {
		return nil
	}
	put := *op
	put.Kind, put.Expect, put.Swapped = history.Put, "", false
	return &put
}

// setAside names what is wrong with the operation at a place, which only a search could refute, and takes it out.
func (r *register) setAside(place int) {
	op := r.ops[place]
	found := culprit{op: op, anomaly: NoOrder}
	seen, _ := valueBefore(op)
	source := r.writes.only(seen)
	// heldBy is the first reply that shows the value.
	heldBy := afterAll
	for _, other := range r.ops[:place] {
		if value, shown := valueAfter(other); shown && value == seen {
			heldBy = min(heldBy, other.End)
		}
	}
	refusal := slices.IndexFunc(r.ops[:place], func(other *history.Operation) bool {
		return source != nil && refused(other) && other.Expect == seen && other.End < op.Start && heldBy < other.Start
	})
	switch {
	case refused(op):
		found.anomaly = RefusedCAS
	case refusal >= 0:
		// An unknown write could excuse the refusal, until op showed that the value had stayed.
		found.anomaly, found.op, found.dated, place = RefusedCAS, r.ops[refusal], op, refusal
	case source != nil && source.Kind == history.CAS && heldBy == afterAll && slices.Contains(r.ops, source):
		// op is only the first proof that the CAS swapped.
		found.anomaly, found.source, place = WrongSwap, source, slices.Index(r.ops, source)
	case op.Kind == history.CAS:
		found.anomaly = WrongSwap
	case op.Kind == history.Get && source == nil:
		// Some write of the value came late enough, but other reads need it to have come earlier.
		for _, other := range r.ops[:place] {
			if value, shown := valueAfter(other); shown && value != seen && other.End < op.Start {
				found.anomaly, found.newer = StaleRead, other
			}
		}
	}
	r.culprits = append(r.culprits, found)
	if r.ops[place] = withoutClaim(r.ops[place]); r.ops[place] == nil {
		r.ops = slices.Delete(r.ops, place, place+1)
	}
}

// markLostWrites tells lost writes from stale reads. One read cannot: it may come from a node that is merely behind.
// An acknowledged write is gone for good if the old value is the last word of each node that answered after it, or
// if every node returns the old value and none ever shows the new one again.
func (r *register) markLostWrites() {
	if len(r.culprits) == 0 {
		return
	}
	lastOfNode, lastShown, acknowledged := map[int]*history.Operation{}, map[string]time.Duration{}, map[string]bool{}
	for _, op := range r.all {
		if value, shown := valueAfter(op); shown {
			lastOfNode[op.Node], lastShown[value] = op, max(lastShown[value], op.Start)
			acknowledged[value] = acknowledged[value] || op.Kind != history.Get
		}
	}
	var lastWords freshest
	for _, op := range lastOfNode {
		value, _ := valueAfter(op)
		lastWords = lastWords.with(&sighting{op, value, op.Start})
	}
	type reversal struct{ from, to string }
	reversalOf := func(c culprit) reversal {
		newer, _ := valueAfter(c.newer)
		return reversal{newer, c.op.Read}
	}
	nodes := map[reversal]map[int]bool{}
	for _, c := range r.culprits {
		if c.anomaly != StaleRead {
			continue
		}
		if nodes[reversalOf(c)] == nil {
			nodes[reversalOf(c)] = map[int]bool{}
		}
		if lastShown[reversalOf(c).from] < c.op.Start {
			nodes[reversalOf(c)][c.op.Node] = true
		}
	}
	for i, c := range r.culprits {
		if c.anomaly != StaleRead || !acknowledged[reversalOf(c).from] {
			continue
		}
		agreeing := len(nodes[reversalOf(c)])
		everywhere := agreeing > 1 && agreeing == len(lastOfNode)
		// A node whose last word is the write itself has not answered after it.
		other := lastWords.otherThan(c.op.Read)
		unopposed := other == nil || other.since < c.newer.Start || other.op == c.newer && mayWrite(c.newer)
		// A later delete, say, would bring the old value back by right.
		rewritten := r.writes.begunAfter(c.op.Read, c.op.End)
		if everywhere || agreeing > 0 && unopposed && !rewritten {
			r.culprits[i].anomaly = LostWrite
		}
	}
}

// outdatedSentence takes an empty value for a key that is absent.
func outdatedSentence(seen, newer string) string {
	switch {
	case seen == "":
		return fmt.Sprintf("a client found no value after %s had been written", history.Quote(newer))
	case newer == "":
		return fmt.Sprintf("a client saw %s after it had been deleted", history.Quote(seen))
	}
	return fmt.Sprintf("a client saw %s after %s had replaced it", history.Quote(seen), history.Quote(newer))
}

func (r *register) explain(c culprit) Breach {
	seen, _ := valueBefore(c.op)
	proof := []*history.Operation{c.source, c.dated}
	var sentence string
	switch {
	case c.anomaly == UnwrittenValue:
		sentence = fmt.Sprintf("a client saw %s, which no write can have stored by then", history.Quote(seen))
	case c.anomaly == FailedWriteSeen:
		sentence = fmt.Sprintf("a client saw %s, whose write was reported to have no effect", history.Quote(seen))
	case c.newer != nil:
		newer, _ := valueAfter(c.newer)
		proof = append(proof, r.writes.only(newer), c.newer)
		sentence = outdatedSentence(seen, newer)
		if c.anomaly == LostWrite {
			sentence += ", and that write is not seen again"
		}
	case c.anomaly == RefusedCAS:
		proof = append(neighbours(r.all, c.op), c.dated)
		sentence = "a compare-and-swap did not swap, though the key must have held " + history.Quote(c.op.Expect)
	case c.anomaly == WrongSwap:
		proof = append(neighbours(r.all, c.op), c.source)
		sentence = "a compare-and-swap swapped, though the key cannot have held what it expected"
	default:
		proof = neighbours(r.all, c.op)
		sentence = "no order of the operations explains their results; the search ends at the last of these"
	}
	breach := Breach{Key: c.op.Key, Anomaly: c.anomaly}
	lines := []string{fmt.Sprintf("On key %q, %s:", breach.Key, sentence)}
	for _, op := range append(proof, c.op) {
		if op != nil && !slices.Contains(breach.Witness, *op) {
			breach.Witness, lines = append(breach.Witness, *op), append(lines, "  "+op.String())
		}
	}
	breach.Explanation = strings.Join(lines, "\n")
	return breach
}

// neighbours returns the last few operations that showed the key's value before the culprit ended.
func neighbours(ops []*history.Operation, culprit *history.Operation) []*history.Operation {
	const few = 4
	near := slices.DeleteFunc(slices.Clone(ops), func(op *history.Operation) bool {
		_, shown := valueAfter(op)
		return !shown || *op == *culprit || op.Start > culprit.End
	})
	slices.SortStableFunc(near, byStart)
	return near[max(0, len(near)-few):]
}
