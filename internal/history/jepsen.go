package history

import (
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"time"

	"olympos.io/encoding/edn"
)

// soleKey names the register of a history that has no keys.
const soleKey = "register"

// pairEvents joins each invocation with its completion. As in Jepsen's own checkers, only the order of the
// events counts, and an invocation that never completes may have taken effect.
func pairEvents(events []event) (History, error) {
	keyed := !slices.ContainsFunc(events, func(e event) bool { return e.kind == "invoke" && !hasKey(e) })
	h := make(History, 0, len(events)/2)
	open := map[int]int{} // from a process to its place in h
	for position, e := range events {
		at, busy := open[e.process]
		switch {
		case !slices.Contains([]string{"invoke", "ok", "fail", "info"}, e.kind):
			return nil, errorAt(e.line, "the type is :%s; it must be :invoke, :ok, :fail or :info", e.kind)
		case e.kind == "invoke" && busy:
			return nil, errorAt(e.line, "process %d invokes again, but its call on line %d has not completed", e.process, h[at].Lines[0])
		case e.kind != "invoke" && !busy:
			return nil, errorAt(e.line, "process %d completes a call that it did not invoke; is the start of the history missing?", e.process)
		case e.kind == "invoke" && len(h) == maxOperations:
			return nil, lineError{e.line, errTooLong}
		case e.kind == "invoke":
			call, _, err := e.call(keyed)
			if err != nil {
				return nil, lineError{e.line, err}
			}
			open[e.process] = len(h)
			h = append(h, Operation{
				Client: e.process, Call: call, Reply: Reply{Outcome: Unknown},
				Start: time.Duration(position), End: time.Duration(position), Lines: [2]int{e.line, e.line},
			})
		default:
			delete(open, e.process)
			op := &h[at]
			if invoked := events[op.Start].function; invoked != e.function {
				return nil, errorAt(e.line, "process %d completes a :%s, but invoked a :%s on line %d", e.process, e.function, invoked, op.Lines[0])
			}
			op.End, op.Lines[1] = time.Duration(position), e.line
			if err := e.complete(op, keyed); err != nil {
				return nil, lineError{e.line, err}
			}
		}
	}
	return h, nil
}

// hasKey reports whether an invocation's value is a [key value] tuple of jepsen.independent.
func hasKey(e event) bool {
	_, value, ok := pair(e.value)
	if ok && e.function == "cas" {
		_, _, ok = pair(value)
	}
	return ok
}

func (e event) complete(op *Operation, keyed bool) error {
	switch {
	case e.kind == "info":
		op.Error = e.failure
	case e.kind == "fail" && op.Kind == CAS && e.failure == ":"+compareFailed:
		op.Outcome = OK
	case e.kind == "fail":
		op.Outcome, op.Error = Failed, e.failure
	case op.Kind == Get || op.Kind == List:
		call, read, err := e.call(keyed)
		if err == nil && call.Key != op.Key {
			err = fmt.Errorf("the read returns key %q, but asked for %q", call.Key, op.Key)
		}
		op.Outcome, op.Read = OK, read
		return err
	default:
		op.Outcome, op.Swapped = OK, op.Kind == CAS
		// As in Knossos, the completion has the last word on what was written. Some clients leave its value out.
		if call, _, err := e.call(keyed); err == nil && call.Key == op.Key && e.value != nil {
			op.Call = call
		}
	}
	return nil
}

var kindOfFunction = map[string]Kind{"read": Get, "write": Put, "cas": CAS, "insert": Insert, "list": List}

// call translates the event's function and value. For a read, it also returns the value.
func (e event) call(keyed bool) (call Call, read string, err error) {
	kind, known := kindOfFunction[e.function]
	if !known {
		return call, "", fmt.Errorf("the function is :%s; Conan judges registers, with :read, :write and :cas", e.function)
	}
	scalar := func(value any) string {
		text, scalarErr := scalarText(value)
		if err == nil {
			err = scalarErr
		}
		return text
	}
	call = Call{Kind: kind, Key: soleKey}
	value := e.value
	if keyed {
		key, inner, ok := pair(value)
		if !ok {
			return call, "", errors.New("the value must be [key value], as it is in every invocation")
		}
		call.Key, value = scalar(key), inner
	}
	switch kind {
	case Get, List:
		read = scalar(value)
	case CAS:
		from, to, ok := pair(value)
		if !ok {
			return call, "", errors.New("the value of a :cas must be [old new]")
		}
		call.Expect, call.Value = scalar(from), scalar(to)
	default:
		if call.Value = scalar(value); call.Value == "" && kind == Put {
			call.Kind = Delete
		}
	}
	return call, read, err
}

func pair(value any) (first, second any, ok bool) {
	if items, _ := value.([]any); len(items) == 2 {
		return items[0], items[1], true
	}
	return nil, nil, false
}

// scalarText refuses collections: they belong to sets, transactions or versioned registers, which a plain
// register would judge wrongly.
func scalarText(value any) (string, error) {
	switch value := value.(type) {
	case nil:
		return "", nil
	case string:
		if value == "" {
			return `""`, nil
		}
		return value, nil
	case edn.Keyword:
		if value.String() == nothing {
			return "", nil
		}
		return value.String(), nil
	case int64, float64, bool, edn.Symbol, json.Number:
		return fmt.Sprint(value), nil
	}
	text, _ := edn.Marshal(value)
	return "", fmt.Errorf("a register holds a number, a string, a keyword or nil, not %s", text)
}
