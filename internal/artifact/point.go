package artifact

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
	// Proposer is "static", "user", "llm:MODEL", or "static+llm:MODEL" if both proposed it.
	Proposer string `json:"proposer" yaml:"proposer"`
}

// A Tree is one of the source folders of a system that has several.
type Tree struct {
	// Name goes before the paths of its files. It is empty for the system's own folder.
	Name string
	// Dir is absolute, and has no links in it.
	Dir string
	// Search lists the folders and files to search, inside Dir. Nil means all, and empty means none.
	Search []string
	// Without lists folders inside Dir, by their absolute paths, that are no part of the tree.
	Without []string
}
