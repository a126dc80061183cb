package check

import (
	"bytes"
	"cmp"
	"fmt"
	"maps"
	"math"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/anishathalye/porcupine"
	"pgregory.net/rapid"

	"conan.example/conan/internal/history"
)

// registerScript reads operations of the form "START-END KIND VALUES OUTCOME", separated by semicolons. "_" is nothing.
func registerScript(script string) history.History {
	var h history.History
	for client, line := range strings.Split(script, ";") {
		words := strings.Fields(line)
		value := func(i int) string { return strings.Trim(words[i], "_") }
		op := history.Operation{Client: client, Call: history.Call{Kind: history.Kind(words[1]), Key: "k"}}
		_, _ = fmt.Sscanf(words[0], "%d-%d", &op.Start, &op.End)
		outcome := words[len(words)-1]
		op.Outcome = history.Outcome(strings.Replace(outcome, "refused", "ok", 1))
		switch op.Kind {
		case history.Get:
			op.Read = value(2)
		case history.Put:
			op.Value = value(2)
		case history.CAS:
			op.Expect, op.Value, op.Swapped = value(2), value(3), outcome == "ok"
		default:
		}
		h = append(h, op)
	}
	return h
}

func TestLinearizableVerdictsAndWitnesses(t *testing.T) {
	for _, c := range []struct {
		name, script string
		anomaly      Anomaly // none if legal
		witness      []int
	}{
		{"a read during a write", "1-2 put a ok; 3-6 put b ok; 4-5 get a ok", "", nil},
		{"an open write lands late", "1-2 put a unknown; 3-4 put b ok; 5-6 get a ok", "", nil},
		{"only a refused CAS shows an open write", "1-2 put a ok; 3-4 put b unknown; 5-6 cas a c refused", "", nil},
		{"a chain of open writes", "1-2 cas a b unknown; 3-4 put a unknown; 5-6 get b ok", "", nil},
		{"two open deletes", "1-2 delete unknown; 1-2 delete unknown; 3-4 put a ok; 5-6 get _ ok; 7-8 put b ok; 9-10 get _ ok", "", nil},
		{"one open delete twice", "1-2 delete unknown; 3-4 put a ok; 5-6 get _ ok; 7-8 put b ok; 9-10 get _ ok", LostWrite, []int{3, 4}},
		{"a stale read", "1-2 put z ok; 3-4 put a ok; 5-6 put b ok; 7-8 get b ok; 9-10 get a ok; 11-12 get b ok", StaleRead, []int{1, 2, 3, 4}},
		{"a read undoes an open write", "1-2 put a ok; 3-4 put b unknown; 5-6 get b ok; 7-8 get a ok", StaleRead, []int{0, 1, 2, 3}},
		{"a lost write", "1-2 put a ok; 3-4 get _ ok", LostWrite, []int{0, 1}},
		{"an open write lands twice", "1-2 put a unknown; 3-4 get a ok; 5-6 put b ok; 7-8 cas a c ok", WrongSwap, []int{0, 1, 2, 3}},
		{"a failed write is read", "1-2 put a failed; 3-4 get a ok", FailedWriteSeen, []int{0, 1}},
		{"a refused CAS is read", "1-2 cas a b refused; 3-4 get b ok", FailedWriteSeen, []int{0, 1}},
		{"a value from nowhere", "1-2 put a ok; 3-4 get b ok", UnwrittenValue, []int{1}},
		{"a read that is merely behind", "1-2 put a ok; 3-4 put b ok; 5-6 get a ok; 7-8 put c ok", StaleRead, []int{0, 1, 2}},
		{"two CASes swap one value", "1-2 put a ok; 3-6 cas a b ok; 4-7 cas a c ok", WrongSwap, []int{0, 1, 2}},
		{"an open CAS swaps a wrong value", "1-2 put a ok; 3-4 cas x b unknown; 5-6 get b ok", WrongSwap, []int{0, 1, 2}},
		{"a CAS is refused for no reason", "1-2 put a ok; 3-4 cas a b refused", RefusedCAS, []int{0, 1}},
	} {
		t.Run(c.name, func(t *testing.T) {
			got := Linearizable(registerScript(c.script), 0)
			var witness []int
			for _, op := range got.Witness {
				witness = append(witness, op.Client)
			}
			if (got.Verdict == Legal) != (c.anomaly == "") || got.Anomaly != c.anomaly || !slices.Equal(witness, c.witness) {
				t.Errorf("got %s, %q, %v\n%s", got.Verdict, got.Anomaly, witness, got.Explanation)
			}
		})
	}
}

// plainlyLinearizable is the textbook model, with every open write left free.
func plainlyLinearizable(h history.History) bool {
	var operations []porcupine.Operation
	for _, op := range h {
		end := int64(op.End)
		if op.Outcome == history.Unknown {
			end = math.MaxInt64
		}
		if op.Outcome != history.Failed {
			operations = append(operations, porcupine.Operation{Input: op, Call: int64(op.Start), Return: end})
		}
	}
	return porcupine.CheckOperations(porcupine.Model{
		Init: func() any { return "" },
		Step: func(state, input, _ any) (bool, any) {
			op := input.(history.Operation)
			open := op.Outcome == history.Unknown
			switch {
			case op.Kind == history.Get:
				return open || op.Read == state, state
			case op.Kind != history.CAS:
				return true, op.Value
			case op.Expect == state:
				return open || op.Swapped, op.Value
			}
			return open || !op.Swapped, state
		},
	}, operations)
}

// A registerRun makes histories of correct registers.
type registerRun struct {
	operations, clients, keys, values int
	open                              float64 // the share of operations whose outcome is unknown
}

func (r registerRun) simulate(random *rand.Rand) history.History {
	h := make(history.History, r.operations)
	effect, order := make([]time.Duration, len(h)), make([]int, len(h))
	free := make([]time.Duration, r.clients)
	for i := range h {
		op := &h[i]
		op.Client, op.Key, op.Outcome = i%r.clients, fmt.Sprint("k", random.IntN(r.keys)), history.OK
		op.Kind = []history.Kind{history.Get, history.Get, history.Put, history.Put, history.CAS, history.CAS, history.Delete}[random.IntN(7)]
		op.Start = free[op.Client] + 1
		effect[i], order[i] = op.Start+time.Duration(random.IntN(10)), i
		op.End = effect[i] + time.Duration(random.IntN(10))
		free[op.Client] = op.End
		if random.Float64() < r.open {
			op.Outcome = history.Unknown
			effect[i] += []time.Duration{0, 30, math.MaxInt32}[random.IntN(3)]
		}
	}
	slices.SortStableFunc(order, func(a, b int) int { return cmp.Compare(effect[a], effect[b]) })
	past := map[string][]string{}
	for _, i := range order {
		op := &h[i]
		values := append([]string{"", ""}, past[op.Key][max(0, len(past[op.Key])-2):]...)
		now, fresh := values[len(values)-1], fmt.Sprint("v", random.IntN(r.values))
		switch op.Kind {
		case history.Get:
			op.Read = now
			continue
		case history.CAS:
			op.Value, op.Expect = fresh, values[len(values)-1-random.IntN(2)]
			if op.Swapped = op.Expect == now; !op.Swapped {
				continue
			}
		case history.Put:
			op.Value = fresh
		default:
		}
		past[op.Key] = append(past[op.Key], op.Value)
	}
	return h
}

func TestLinearizableAgreesWithThePlainModel(t *testing.T) {
	verdicts := map[Legality]int{}
	rapid.Check(t, func(t *rapid.T) {
		random := rand.New(rand.NewPCG(rapid.Uint64().Draw(t, "seed"), 0))
		for range 30 {
			h := registerRun{2 + random.IntN(15), 1 + random.IntN(6), 1, []int{2, 4, 20, math.MaxInt, math.MaxInt}[random.IntN(5)], random.Float64() * 0.6}.simulate(random)
			for range random.IntN(4) {
				op, other := &h[random.IntN(len(h))], h[random.IntN(len(h))]
				switch random.IntN(4) {
				case 0:
					op.Start, op.End = other.Start, other.End
				case 1:
					op.Expect = other.Value
				case 2:
					op.Outcome = []history.Outcome{history.OK, history.Failed, history.Unknown}[random.IntN(3)]
				default:
					op.Read, op.Swapped = other.Value, !op.Swapped
				}
			}
			got := Linearizable(h, 0)
			verdicts[got.Verdict]++
			// The search must be right by itself too, without the pass that takes out plain culprits.
			searched, _ := decide(matching(h, bearsOnRegister), newBudget(0, 0))
			if (got.Verdict == Legal) != plainlyLinearizable(h) || searched != got.Verdict || got.UndecidedKeys != nil {
				t.Fatalf("got %s, and %s by search alone, for %v", got.Verdict, searched, h)
			}
			if got.Verdict == Illegal {
				if err := got.WriteView(new(bytes.Buffer), h, 0); err != nil {
					t.Fatalf("%v: %v", err, h)
				}
			}
		}
	})
	if 50*verdicts[Legal] < verdicts[Illegal] || 50*verdicts[Illegal] < verdicts[Legal] {
		t.Errorf("too few histories of one kind: %v", verdicts)
	}
}

// fullRound is a large round's history, and the same with a stale read near its end.
func fullRound() (legal, illegal history.History) {
	legal = registerRun{2000, 10, 3, math.MaxInt, 0.045}.simulate(rand.New(rand.NewPCG(1, 2)))
	illegal = slices.Clone(legal)
	reads := matching(legal, func(op *history.Operation) bool {
		return op.Key == "k2" && op.Kind == history.Get && op.Outcome == history.OK && op.Read != ""
	})
	illegal[slices.Index(legal, *reads[len(reads)-5])].Read = reads[len(reads)-20].Read
	return legal, illegal
}

func TestLinearizableOnAFullRound(t *testing.T) {
	legal, illegal := fullRound()
	if got := Linearizable(legal, 0); got.Verdict != Legal {
		t.Errorf("a correct register is %s: %s", got.Verdict, got.Explanation)
	}
	got := Linearizable(illegal, 0)
	if got.Key != "k2" || got.Anomaly != StaleRead {
		t.Fatalf("got %+v", got)
	}
	var first, second bytes.Buffer
	if err := cmp.Or(got.WriteView(&first, illegal, 0), got.WriteView(&second, illegal, 0)); err != nil || first.String() != second.String() {
		t.Errorf("the view must be the same each time: %v", err)
	}
	if !strings.Contains(first.String(), renderWhenSized) {
		t.Error("porcupine's page has changed, and no longer waits for its frame")
	}
}

func anomaliesOf(l Linearizability) (anomalies []Anomaly) {
	for _, breach := range l.Breaches {
		anomalies = append(anomalies, breach.Anomaly)
	}
	return anomalies
}

func TestNoAnomalyHidesAnother(t *testing.T) {
	script := "1-2 put a ok; 3-4 put b ok" + strings.Repeat("; 5-6 get a ok", 1000) +
		"; 7-8 get b ok; 9-10 cas b c refused; 11-12 put d ok; 13-14 put e ok; 15-16 get d ok"
	other := registerScript("1-2 get x ok")
	other[0].Key = "other"
	got := anomaliesOf(Linearizable(append(registerScript(script), other...), 0))
	if want := []Anomaly{StaleRead, LostWrite, RefusedCAS, UnwrittenValue}; !slices.Equal(got, want) {
		t.Errorf("got %q, want %q", got, want)
	}
}

func TestAWriteIsLostOnlyIfNoNodeHasIt(t *testing.T) {
	for script, want := range map[string]Anomaly{
		"5-6 get a ok; 7-8 get a ok":                 LostWrite,
		"5-6 get a ok; 7-8 get a ok; 9-10 put c ok":  LostWrite,
		"5-6 get _ ok; 7-8 delete ok; 9-10 get _ ok": StaleRead,
		"5-6 get b ok; 7-8 get a ok":                 StaleRead,
		"5-6 get a ok; 7-8 put c ok":                 StaleRead,
	} {
		h := registerScript("1-2 put a ok; 3-4 put b ok; " + script)
		for i := range h {
			h[i].Node = 1 + i%2
		}
		if got := anomaliesOf(Linearizable(h, 0)); !slices.Equal(got, []Anomaly{want}) {
			t.Errorf("%s: got %q, want %q", script, got, want)
		}
	}
}

func TestAnUndecidedKeyIsReportedBesideAnIllegalOne(t *testing.T) {
	h := registerScript("3-4 get never ok" + strings.Repeat("; 1-2 put a ok", maxUnderWay+1))
	if got := Linearizable(h[1:], 0); got.Verdict != Undecided {
		t.Errorf("too many overlapping calls are %s", got.Verdict)
	}
	h[0].Key = "other"
	if found, undecided := keepsPromise(h, history.Linearizable); len(found) != 1 || !strings.Contains(undecided, `"k"`) {
		t.Errorf("got %v, %q", found, undecided)
	}
}

func TestTheSearchKeepsToItsBudget(t *testing.T) {
	legal, _ := fullRound()
	ops := matching(legal, func(op *history.Operation) bool { return op.Key == "k1" && bearsOnRegister(op) })
	if got, _ := decide(ops, &budget{steps: 60 * int64(len(ops))}); got != Undecided {
		t.Errorf("got %s", got)
	}
}

var hardRuns = map[string]registerRun{
	"30% unknown": {1000, 10, 1, math.MaxInt, 0.3},
	"5 values":    {300, 5, 1, 5, 0.3},
	"15 nodes":    {3000, 45, 3, math.MaxInt, 0.2},
}

// withRefusal adds a refused CAS that nothing excuses, which only a search of the whole key can refute.
func withRefusal(h history.History) history.History {
	end := registerScript("1000000001-1000000002 put z ok; 1000000003-1000000004 cas z y refused; 1000000005-1000000006 get z ok")
	for i := range end {
		end[i].Key = "k0"
	}
	return slices.Concat(h, end)
}

func TestHardHistoriesGetAVerdict(t *testing.T) {
	for name, run := range hardRuns {
		for seed := range uint64(2) {
			h := run.simulate(rand.New(rand.NewPCG(seed, 0)))
			if got := Linearizable(h, 0); got.Verdict != Legal {
				t.Errorf("%s, seed %d: a correct register is %s", name, seed, got.Verdict)
			}
			if got := Linearizable(withRefusal(h), 0); got.Anomaly != RefusedCAS || got.UndecidedKeys != nil {
				t.Errorf("%s, seed %d: got %q, and %q undecided", name, seed, got.Anomaly, got.UndecidedKeys)
			}
		}
	}
}

func BenchmarkLinearizable(b *testing.B) {
	runs := maps.Clone(hardRuns)
	runs["a million"] = registerRun{1_000_000, 10, 3, math.MaxInt, 0.045}
	for name, run := range runs {
		legal := run.simulate(rand.New(rand.NewPCG(1, 2)))
		for verdict, h := range map[Legality]history.History{Legal: legal, Illegal: withRefusal(legal)} {
			b.Run(name+"/"+string(verdict), func(b *testing.B) {
				for b.Loop() {
					if got := Linearizable(h, 0); got.Verdict != verdict {
						b.Fatal(got.Verdict)
					}
				}
			})
		}
	}
}

func TestAnAbsentKeyIsNotDescribedAsAValue(t *testing.T) {
	for _, c := range []struct{ seen, newer, want string }{
		{"a", "b", `a client saw "a" after "b" had replaced it`},
		{"", "b", `a client found no value after "b" had been written`},
		{"a", "", `a client saw "a" after it had been deleted`},
	} {
		if got := outdatedSentence(c.seen, c.newer); got != c.want {
			t.Errorf("got %q, want %q", got, c.want)
		}
	}
}
