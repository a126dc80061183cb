package engine

import (
	"encoding/json"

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
	Steps  string
}

// EncodeOrder returns the text of an order.
func EncodeOrder(target Target, input Input) ([]byte, error) {
	return json.Marshal(Order{target.System.Spec, target, input, input.Sequence.String()})
}

// DecodeOrder reads one. Its target has no system or binary.
func DecodeOrder(text []byte) (order Order, err error) {
	if err = json.Unmarshal(text, &order); err == nil {
		order.Input.Sequence, err = fault.Parse(order.Steps)
	}
	return order, err
}
