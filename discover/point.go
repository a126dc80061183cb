// Package discover finds the state change points in a system's source, statically or with a
// language model, and keeps them in a points file. It imports the helpers under internal.
package discover

// A Category is one of the paper's two kinds of state change.
type Category string

// The categories.
const (
	Property Category = "property" // consensus state is written
	Error    Category = "error"    // the protocol meets a failure
)

// A Point is a statement whose execution means that consensus state changes.
// The call that counts it goes directly before the statement.
type Point struct {
	ID string `json:"id" yaml:"id"`
	// File has forward slashes and is relative to the searched folder. For a dependency it is the
	// module's path, then the path inside the module.
	File string `json:"file" yaml:"file"`
	// Line is the statement's first line.
	Line int `json:"line" yaml:"line"`
	// Function is the bare name of the enclosing top-level function or method.
	Function string   `json:"function" yaml:"function"`
	Category Category `json:"category" yaml:"category"`
	Weight   float64  `json:"weight" yaml:"weight"`
	Reason   string   `json:"reason" yaml:"reason"`
	// Source is the text of Line without the space around it. It shows when a point has gone stale.
	Source string `json:"source" yaml:"source"`
	// Proposer is "static", "user", or "llm:" and a model's name.
	Proposer string `json:"proposer" yaml:"proposer"`
}
