package instrument

import (
	"errors"
	"fmt"
	"strings"

	"github.com/dave/dst"

	"conan.example/conan/discover"
	"conan.example/conan/internal/exit"
)

const maxStaleShown = 5

var errNoSuchFile = errors.New("there is no such file")

// A position is a statement that a call can stand before.
type position struct {
	statement dst.Stmt // nil in any language but Go
	line      int
	function  string // empty in the initialiser of a variable
	text      string
}

// place finds a point's statement: on its line, or else wherever the same text alone now stands in
// the same function.
func place(point discover.Point, positions []position) (position, error) {
	var moved []position
	for _, at := range positions {
		if (point.Function != "" && at.function != point.Function) || (point.Source != "" && at.text != point.Source) {
			continue
		}
		if at.line == point.Line {
			return at, nil
		}
		moved = append(moved, at)
	}
	switch {
	case point.Source == "":
		return position{}, fmt.Errorf("no statement of %s starts on that line", point.Function)
	case len(moved) == 0:
		return position{}, fmt.Errorf("%s no longer has the statement %q", point.Function, point.Source)
	case len(moved) > 1:
		return position{}, fmt.Errorf("%q has moved, and %s has it %d times", point.Source, point.Function, len(moved))
	}
	return moved[0], nil
}

// stalePoints says of each point that has no place why not.
type stalePoints []string

func (s *stalePoints) add(point discover.Point, why error) {
	*s = append(*s, fmt.Sprintf("%s:%d (%s): %v", point.File, point.Line, point.ID, why))
}

func (s stalePoints) err(total int) error {
	if len(s) == 0 {
		return nil
	}
	return exit.Inputf("stale points, %d of %d; run \"conan discover\" on this version of the source:\n  %s",
		len(s), total, strings.Join(s[:min(len(s), maxStaleShown)], "\n  "))
}
