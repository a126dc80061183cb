package history

import (
	"bufio"
	"bytes"
	"compress/gzip"
	"fmt"
	"io"
	"os"
	"regexp"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"conan.example/conan/internal/exit"
)

// These keep the reading and judging of a history within 2 GB.
const (
	maxFileMiB    = 512
	maxOperations = 1_200_000
)

var errTooLong = fmt.Errorf("the history has more than the limit of %d operations; split it by key", maxOperations)

var (
	startsAsJSON = regexp.MustCompile(`^\s*(\[\s*)?\{\s*"`)
	startsAsOurs = regexp.MustCompile(`^\s*\{[^{}]*"format"\s*:`)
	hasProcess   = regexp.MustCompile(`"process"\s*:`)
	startsAsEDN  = regexp.MustCompile(`^(\s|;.*\n)*([\[(](\s|;.*\n)*)?(\{|#[\w.]+\s*\{|[\])])`)
)

// Read reads a history in Conan's format, or a register history of Jepsen's as EDN, JSON or log lines.
// The file may be gzipped. An empty file is a history with no operations.
func Read(path string) (History, error) {
	text, err := readText(path)
	if err != nil {
		return nil, exit.Inputf("reading the history: %w", err)
	}
	h, err := parse(text)
	if err != nil {
		return nil, exit.Inputf("%s:%w", path, err)
	}
	return h, nil
}

func readText(path string) ([]byte, error) {
	file, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	buffer := bufio.NewReader(file)
	var content io.Reader = buffer
	if magic, _ := buffer.Peek(2); string(magic) == "\x1f\x8b" {
		if content, err = gzip.NewReader(buffer); err != nil {
			return nil, fmt.Errorf("%s: %w", path, err)
		}
	}
	text, err := io.ReadAll(io.LimitReader(transform.NewReader(content, unicode.BOMOverride(transform.Nop)), maxFileMiB<<20+1))
	if err != nil {
		return nil, fmt.Errorf("%s: %w", path, err)
	}
	if len(text) > maxFileMiB<<20 {
		return nil, fmt.Errorf("%s:1: the file is larger than the limit of %d MiB", path, maxFileMiB)
	}
	return text, nil
}

// parse returns only lineErrors.
func parse(text []byte) (History, error) {
	events := logEvents
	switch {
	case len(bytes.TrimSpace(text)) == 0:
		return nil, nil
	case startsAsJSON.Match(text) && hasProcess.Match(text[:min(len(text), maxEventBytes)]) && !startsAsOurs.Match(text):
		events = jsonEvents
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
