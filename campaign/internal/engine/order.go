package engine

import (
	"encoding/json"
	"time"

	"conan.example/conan/campaign/fault"
	"conan.example/conan/internal/system"
)

// NodeProgram is the name under which a simulated world knows the target's binary.
const NodeProgram = "node"

// HelperProgram returns the name under which it knows one of the system's helpers.
func HelperProgram(name string) string { return "helper-" + name }

// An Order asks another process to play a round. Its text has no path and no map out of order, so
// the same round is always asked for in the same bytes.
type Order struct {
	Spec   system.Spec
	Target Target
	Input  Input
	// Steps is the first stage of the sequence. The player learns of each other one only at its time, so that
	// rounds which differ in a later stage are the same until then.
	Steps string
	Needs Needs
}

// Needs are what a round must prepare for from its start.
type Needs struct{ PowerLoss, Replace bool }

// NeedsOf returns those of a sequence.
func NeedsOf(sequence fault.Sequence) Needs {
	return Needs{PowerLoss: sequence.Has(fault.PowerLoss.Is), Replace: sequence.Has(fault.Replace.Is)}
}

// Stages are the later stages of a sequence, for a round that is given only the first.
type Stages interface {
	Needs() Needs
	// Follow calls take with each stage at its time, which counts from began.
	Follow(began time.Time, take func(fault.Sequence))
	// Ahead reports whether a stage is still to come.
	Ahead() bool
}

// EncodeOrder returns the text of an order.
func EncodeOrder(target Target, input Input) ([]byte, error) {
	return json.Marshal(Order{target.System.Spec, target, input, input.Sequence.Stages()[0].String(), NeedsOf(input.Sequence)})
}

// DecodeOrder reads one. Its target has no system or binary.
func DecodeOrder(text []byte) (order Order, err error) {
	if err = json.Unmarshal(text, &order); err == nil {
		order.Input.Sequence, err = fault.Parse(order.Steps)
	}
	return order, err
}
