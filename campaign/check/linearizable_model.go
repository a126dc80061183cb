package check

import (
	"cmp"
	"hash/maphash"
	"slices"

	"github.com/anishathalye/porcupine"

	"conan.example/conan/campaign/history"
)

// A write with an unknown outcome is open: it may take effect at any time after its start, or never. Left
// free, n of them multiply the search by 2^n. Dropping those that nobody read would be wrong, since a CAS that
// did not swap may be their only trace. So the model keeps them all, and admits only orders of a normal form
// that any legal order can be brought into:
//
//  1. Open writes take effect only right before an operation that is impossible without them, as one write
//     followed by any number of CASes that swap. Any other can be moved later, since it has no end, or left out.
//  2. Open writes that no operation can tell apart take effect in the order of their starts.
//  3. Those left over come after an end mark, where they do nothing.

// A registerStep is porcupine's input: an operation, or the end mark.
type registerStep struct {
	history.Operation
	endMark bool
	// An open write is number rank, from 0, of the alike writes in its class.
	class int
	rank  rune
}

type registerState struct {
	value string
	// needy is set from an open write until the operation that needs it, and before is the value that it replaced.
	needy  bool
	before string
	used   string // a rune for each class: how many of it have taken effect
	ended  bool
}

// registerSearch prepares the operations of one key for porcupine.
func registerSearch(h history.History) (porcupine.Model, []porcupine.Operation) {
	h = slices.DeleteFunc(slices.Clone(h), func(op history.Operation) bool {
		return op.Outcome == history.Failed || op.Outcome == history.Unknown && op.Kind == history.Get
	})
	slices.SortStableFunc(h, func(a, b history.Operation) int { return cmp.Compare(a.Start, b.Start) })
	var end int64
	named := map[string]bool{} // the values that some operation can tell from others
	for _, op := range h {
		end = max(end, int64(op.Start)+1, int64(op.End)+1)
		switch op.Kind {
		case history.Get:
			named[op.Read] = true
		case history.CAS:
			named[op.Expect] = true
		default:
		}
	}

	type likeness struct {
		cas, named    bool
		expect, value string
	}
	classes := map[likeness]int{}
	var sizes []rune
	operations := make([]porcupine.Operation, 0, len(h)+1)
	for _, op := range h {
		step, returned := &registerStep{Operation: op}, int64(max(op.Start, op.End))
		if op.Outcome == history.Unknown {
			like := likeness{cas: op.Kind == history.CAS, expect: op.Expect}
			if value := valueWritten(op); named[value] {
				like.named, like.value = true, value
			}
			if _, seen := classes[like]; !seen {
				classes[like], sizes = len(sizes), append(sizes, 0)
			}
			step.class, returned = classes[like], end
			step.rank = sizes[step.class]
			sizes[step.class]++
		}
		operations = append(operations, porcupine.Operation{ClientId: op.Client, Input: step, Call: int64(op.Start), Return: returned})
	}
	if len(sizes) > 0 {
		operations = append(operations, porcupine.Operation{Input: &registerStep{endMark: true}, Call: end, Return: end})
	}

	seed := maphash.MakeSeed()
	return porcupine.Model{
		Init: func() any { return registerState{used: string(make([]rune, len(sizes)))} },
		Step: func(state, input, _ any) (bool, any) {
			if next, ok := state.(registerState).after(input.(*registerStep)); ok {
				return true, next
			}
			return false, nil
		},
		Hash: func(state any) uint64 { return maphash.Comparable(seed, state.(registerState)) },
	}, operations
}

func (s registerState) after(step *registerStep) (registerState, bool) {
	switch {
	case step.endMark || s.ended:
		return registerState{value: s.value, ended: true}, !s.needy
	case step.Outcome == history.Unknown:
		return s.afterOpenWrite(step)
	case !possible(step.Operation, s.value) || s.needy && possible(step.Operation, s.before):
		return s, false
	case changes(step.Operation):
		s.value = valueWritten(step.Operation)
	}
	s.needy, s.before = false, ""
	return s, true
}

func (s registerState) afterOpenWrite(step *registerStep) (registerState, bool) {
	value := valueWritten(step.Operation)
	if cas := step.Kind == history.CAS; value == s.value || cas && step.Expect != s.value || !cas && s.needy {
		return s, false
	}
	used := []rune(s.used)
	if used[step.class] != step.rank {
		return s, false
	}
	used[step.class]++
	if !s.needy {
		s.needy, s.before = true, s.value
	}
	s.value, s.used = value, string(used)
	return s, true
}

// possible reports whether an operation that ended OK can have run while its key held value.
func possible(op history.Operation, value string) bool {
	switch op.Kind {
	case history.Get:
		return op.Read == value
	case history.CAS:
		return op.Swapped == (op.Expect == value)
	default:
		return true
	}
}

// changes reports whether op wrote, or tried to and was not told that it had found another value.
func changes(op history.Operation) bool {
	return op.Kind == history.Put || op.Kind == history.Delete || op.Kind == history.CAS && (op.Swapped || op.Outcome != history.OK)
}

func valueWritten(op history.Operation) string {
	if op.Kind == history.Delete {
		return ""
	}
	return op.Value
}
