package check

import (
	"fmt"
	"strings"

	"conan.example/conan/internal/history"
)

// timedOutWrites finds a write that ended in an error, and whose value a client then saw. No two writes of h
// may have the same value. Systems allow this, so it is judged only on request.
func timedOutWrites(h history.History) []Violation {
	refused := map[string]history.Operation{}
	for _, op := range h {
		if op.Outcome != history.OK && op.Value != "" {
			refused[op.Value] = op
		}
	}
	for _, op := range h {
		if op.Outcome != history.OK {
			continue
		}
		seen := op.Read
		if op.Swapped {
			seen = op.Expect
		}
		for value := range strings.FieldsSeq(seen) {
			if write, ok := refused[value]; ok {
				return []Violation{violation(LateWrite, "a write reported as failed took effect",
					"A write ended in an error at its client, and took effect all the same",
					"A write that ends in an error has no effect. This opt-in oracle asks for more than most systems promise.",
					fmt.Sprintf("In the key %s, after the error %q:\n  %s\n  %s", write.Key, write.Error, write, op))}
			}
		}
	}
	return nil
}
