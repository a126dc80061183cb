package artifact

import (
	"bytes"
	"fmt"
	"strings"

	"conan.example/conan/internal/exit"
)

// An Edit replaces text in what is compiled, and never in the user's file.
type Edit struct {
	// File is named as in a point.
	File     string
	From, To string
	// Every allows From to occur more than once.
	Every bool
	// Errorf, if set, makes an error that says where the edit was written.
	Errorf func(format string, args ...any) error `json:"-"`
}

// Apply keeps every line at its number, so that points and crashes name the same lines with the edit and without.
func (e Edit) Apply(text []byte) ([]byte, error) {
	// YAML's "to: |" ends the text with a line break that its author did not mean.
	if !strings.HasSuffix(e.From, "\n") && strings.Count(e.To, "\n") > strings.Count(e.From, "\n") {
		e.To = strings.TrimSuffix(e.To, "\n")
	}
	spare := strings.Count(e.From, "\n") - strings.Count(e.To, "\n")
	if spare < 0 {
		return nil, e.Refuse("the new text has more lines than the old, which would move the rest of %s; join some", e.File)
	}
	from, to := e.From, e.To+strings.Repeat("\n", spare)
	if bytes.Contains(text, []byte("\r\n")) {
		from, to = strings.ReplaceAll(from, "\n", "\r\n"), strings.ReplaceAll(to, "\n", "\r\n")
	}
	if times := bytes.Count(text, []byte(from)); times == 0 {
		return nil, e.Refuse("%s does not have the text %q", e.File, e.From)
	} else if times > 1 && !e.Every {
		return nil, e.Refuse("%s has the text %q %d times; give more of it, or add \"every: true\"", e.File, e.From, times)
	}
	return bytes.ReplaceAll(text, []byte(from), []byte(to)), nil
}

// Refuse returns an error that blames the edit.
func (e Edit) Refuse(format string, args ...any) error {
	if e.Errorf != nil {
		return e.Errorf(format, args...)
	}
	return exit.Inputf("patching the source: %s", fmt.Sprintf(format, args...))
}
