// Package exit sorts errors into the exit codes of the command line. It imports nothing of Conan's.
package exit

import (
	"context"
	"errors"
	"fmt"
)

// The exit codes.
const (
	Clean       = 0
	Found       = 1
	BadInput    = 2
	Untested    = 3
	Interrupted = 130
)

type inputError struct{ error }

func (e inputError) Unwrap() error { return e.error }

// Inputf formats an error that the user's flags or files caused.
func Inputf(format string, args ...any) error {
	return inputError{fmt.Errorf(format, args...)}
}

// Code returns the exit code for err. An error that nobody classified means "could not test".
func Code(err error) int {
	switch {
	case err == nil:
		return Clean
	case errors.Is(err, context.Canceled):
		return Interrupted
	case errors.As(err, &inputError{}):
		return BadInput
	default:
		return Untested
	}
}
