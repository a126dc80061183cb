package history

import (
	"bytes"
	"fmt"
	"regexp"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"conan.example/conan/internal/bounded"
	"conan.example/conan/internal/exit"
)

const maxFileMiB = 512

var (
	startsAsJSON = regexp.MustCompile(`^\s*(\[\s*)?\{\s*"`)
	startsAsEDN  = regexp.MustCompile(`^(\s|;.*\n)*([\[(](\s|;.*\n)*)?(\{|#[\w.]+\s*\{|[\])])`)
)

// Read reads a history in Conan's format, or a register history of Jepsen's as EDN or as log lines.
// An empty file is a history with no operations.
func Read(path string) (History, error) {
	text, err := bounded.ReadFile(path, maxFileMiB)
	if err == nil {
		text, _, err = transform.Bytes(unicode.BOMOverride(transform.Nop), text)
	}
	if err != nil {
		return nil, exit.Inputf("reading the history: %w", err)
	}
	h, err := parse(text)
	if err != nil {
		return nil, exit.Inputf("%s:%w", path, err)
	}
	return h, nil
}

// parse returns only lineErrors.
func parse(text []byte) (History, error) {
	events := logEvents
	switch {
	case len(bytes.TrimSpace(text)) == 0:
		return nil, nil
	case startsAsJSON.Match(text):
		return parseJSONLines(text)
	case startsAsEDN.Match(text):
		events = ednEvents
	}
	all, err := events(text)
	if err != nil {
		return nil, err
	}
	return pairEvents(all)
}

type lineError struct {
	line  int
	cause error
}

func (e lineError) Error() string { return fmt.Sprintf("%d: %v", e.line, e.cause) }

func errorAt(line int, format string, args ...any) error {
	return lineError{line, fmt.Errorf(format, args...)}
}
