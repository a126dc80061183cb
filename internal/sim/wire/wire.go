// Package wire is what the host of a simulated world and its processes agree on: the start of the memory
// that they share, and the driver's requests. It imports nothing.
package wire

// A Request asks the host to start or kill a machine's process. It travels as one line of JSON.
type Request struct {
	Machine int
	Kill    bool
	// Amendment asks for the input of the latest amendment instead.
	Amendment bool `json:",omitempty"`

	Program   string
	Args, Env []string
	Dir, Log  string
}

// A Reply says that a Request has been carried out, or why not.
type Reply struct {
	Error     string
	Amendment []byte `json:",omitempty"`
}
