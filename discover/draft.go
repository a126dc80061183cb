package discover

import (
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/goccy/go-yaml/lexer"
	"github.com/goccy/go-yaml/token"
	"github.com/google/renameio/v2"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"conan.example/conan/internal/exit"
	"conan.example/conan/internal/yamlfile"
)

const (
	headComment = `# State change points. Change, add or delete them, or add "disabled: true": conan discover keeps your edits.`
	tailComment = `# What was proposed, to tell your edits by. Remove an id here to get its deleted point back.`
)

// A draft is a points file on its way to being written again.
type draft struct {
	contents
	path     string
	comments []string // those that belong to no point
}

func openDraft(path string) (*draft, error) {
	info, err := os.Stat(path)
	switch {
	case errors.Is(err, fs.ErrNotExist):
		return &draft{path: path}, nil
	case err != nil:
		return nil, exit.Inputf("%w", err)
	case !info.Mode().IsRegular():
		return nil, exit.Inputf("%s is not a plain file; name one with --out", path)
	}
	file := &draft{}
	if file.path, err = filepath.EvalSymlinks(path); err != nil || info.Size() == 0 {
		return file, err
	}
	contents, doc, err := readContents(path)
	if err != nil {
		return nil, fmt.Errorf("%w (the file is left as it is; mend it, or name another with --out)", err)
	}
	file.contents = contents
	return file, file.readComments(doc)
}

// readComments gives each comment to the point that it stands in or above.
func (d *draft) readComments(doc *yamlfile.Document) error {
	data, err := os.ReadFile(d.path)
	if err == nil {
		data, _, err = transform.Bytes(unicode.BOMOverride(unicode.UTF8.NewDecoder()), data)
	}
	if err != nil {
		return err
	}
	at := 0
	for _, t := range lexer.Tokenize(strings.ReplaceAll(string(data), "\r\n", "\n")) {
		comment := strings.TrimSpace("#" + t.Value)
		if t.Type != token.CommentType || comment == headComment || comment == tailComment {
			continue
		}
		for at < len(d.Points) && lastLine(doc, at) < t.Position.Line {
			at++
		}
		if at == len(d.Points) || t.Position.Line < doc.Line("version") {
			d.comments = append(d.comments, comment)
		} else {
			d.Points[at].comments = append(d.Points[at].comments, comment)
		}
	}
	return nil
}

func lastLine(doc *yamlfile.Document, point int) int {
	line := 0
	for _, key := range []string{"id", "file", "line", "function", "source", "category", "weight", "reason", "proposer", "disabled"} {
		line = max(line, doc.Line(fmt.Sprintf("points.%d.%s", point, key)))
	}
	return line
}

// text quotes every string. Go's escapes are all YAML's too.
func (d *draft) text() string {
	var text strings.Builder
	for _, comment := range append([]string{headComment}, d.comments...) {
		fmt.Fprintln(&text, comment)
	}
	fmt.Fprintf(&text, "version: %d\npoints:\n", formatVersion)
	for _, e := range d.Points {
		for _, comment := range e.comments {
			fmt.Fprintln(&text, " ", comment)
		}
		fmt.Fprintf(&text, "  - id: %q\n    file: %q\n    line: %d\n    function: %q\n    source: %q\n", e.ID, e.File, e.Line, e.Function, e.Source)
		fmt.Fprintf(&text, "    category: %s\n    weight: %v\n    reason: %q\n    proposer: %q\n", e.Category, e.Weight, e.Reason, e.Proposer)
		if e.Disabled {
			text.WriteString("    disabled: true\n")
		}
	}
	fmt.Fprintf(&text, "%s\nproposed:\n", tailComment)
	for _, id := range slices.Sorted(maps.Keys(d.Proposed)) {
		fmt.Fprintf(&text, "  %q: %q\n", id, d.Proposed[id])
	}
	return text.String()
}

// save replaces the file in one step, so that a full disk or a kill cannot lose a review.
func (d *draft) save() error {
	text := d.text()
	if len(d.Proposed) > yamlfile.MaxKeys || len(text) > yamlfile.MaxMiB<<20 {
		return exit.Inputf("%d points are more than a points file holds, which is %d or %d MiB; search a smaller folder, or narrow it with --main",
			len(d.Proposed), yamlfile.MaxKeys, yamlfile.MaxMiB)
	}
	if err := os.MkdirAll(filepath.Dir(d.path), 0o755); err != nil {
		return err
	}
	return renameio.WriteFile(d.path, []byte(text), 0o644)
}
