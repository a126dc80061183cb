// Package placement finds the statement that a point names, in source that may have changed since. It imports the packages under internal.
package placement

import (
	"errors"
	"fmt"
	"strings"

	"github.com/dave/dst"

	"conan.example/conan/internal/artifact"
	"conan.example/conan/internal/exit"
)

const maxStaleShown = 5

// ErrNoSuchFile is why a point in a missing file is stale.
var ErrNoSuchFile = errors.New("there is no such file")

// A Position is a statement that a call can stand before.
type Position struct {
	Statement dst.Stmt // nil in any language but Go
	Line      int
	Function  string // empty in the initialiser of a variable
	Text      string
}

// Find finds a point's statement: on its line, or else wherever the same text alone now stands in
// the same function.
func Find(point artifact.Point, positions []Position) (Position, error) {
	var moved []Position
	for _, at := range positions {
		if (point.Function != "" && at.Function != point.Function) || (point.Source != "" && at.Text != point.Source) {
			continue
		}
		if at.Line == point.Line {
			return at, nil
		}
		moved = append(moved, at)
	}
	switch {
	case point.Source == "":
		return Position{}, fmt.Errorf("no statement of %s starts on that line", point.Function)
	case len(moved) == 0:
		return Position{}, fmt.Errorf("%s no longer has the statement %q", point.Function, point.Source)
	case len(moved) > 1:
		return Position{}, fmt.Errorf("%q has moved, and %s has it %d times", point.Source, point.Function, len(moved))
	}
	return moved[0], nil
}

// Stale says of each point that has no place why not.
type Stale []string

func (s *Stale) Add(point artifact.Point, why error) {
	*s = append(*s, fmt.Sprintf("%s:%d (%s): %v", point.File, point.Line, point.ID, why))
}

func (s Stale) Err(total int) error {
	if len(s) == 0 {
		return nil
	}
	return exit.Inputf("stale points, %d of %d; run \"conan discover\" on this version of the source:\n  %s",
		len(s), total, strings.Join(s[:min(len(s), maxStaleShown)], "\n  "))
}
