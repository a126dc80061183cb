// Package table writes a table of text as Markdown, CSV and LaTeX. It imports nothing of Conan's.
package table

import (
	"bytes"
	"encoding/csv"
	"fmt"
	"regexp"
	"slices"
	"strings"
)

// A Table is cells of plain text.
type Table struct {
	Name   string // of its files, without the extension
	Title  string
	Header []string
	Rows   [][]string
	Notes  []string
	// TooWideToPrint has the headers of columns that LaTeX leaves out.
	TooWideToPrint []string
}

// Add appends a row, printing each cell as fmt.Sprint does.
func (t *Table) Add(cells ...any) {
	row := make([]string, max(len(cells), len(t.Header)))
	for i, cell := range cells {
		row[i] = fmt.Sprint(cell)
	}
	t.Rows = append(t.Rows, row)
}

// Without returns the table without the columns that have these headers.
func (t Table) Without(headers ...string) Table {
	all := t.Header
	kept := func(row []string) (cells []string) {
		for i, cell := range row {
			if !slices.Contains(headers, all[i]) {
				cells = append(cells, cell)
			}
		}
		return cells
	}
	t.Header, t.Rows = kept(all), slices.Clone(t.Rows)
	for i, row := range t.Rows {
		t.Rows[i] = kept(row)
	}
	return t
}

// Files returns the table in each format, by file name.
func (t Table) Files() map[string][]byte {
	return map[string][]byte{t.Name + ".md": t.markdown(), t.Name + ".csv": t.csv(), t.Name + ".tex": t.latex()}
}

var (
	markdownSpecial = regexp.MustCompile("[\\\\`*_\\[\\]<>|&$~]")
	// A spreadsheet runs a cell that starts like this, unless it is a plain number.
	formula = regexp.MustCompile(`^\s*[=+\-@]`)
	number  = regexp.MustCompile(`^[+-]?[\d.]+( ± [\d.]+)?%?$`)
)

func oneLine(s string) string { return strings.Join(strings.Fields(s), " ") }

func join(cells []string, separator string, escape func(string) string) string {
	escaped := make([]string, len(cells))
	for i, cell := range cells {
		escaped[i] = escape(oneLine(cell))
	}
	return strings.Join(escaped, separator)
}

func (t Table) markdown() []byte {
	escape := func(s string) string { return markdownSpecial.ReplaceAllString(s, `\$0`) }
	out := fmt.Appendf(nil, "# %s\n\n| %s |\n|%s\n", escape(t.Title), join(t.Header, " | ", escape), strings.Repeat(" --- |", len(t.Header)))
	for _, row := range t.Rows {
		out = fmt.Appendf(out, "| %s |\n", join(row, " | ", escape))
	}
	for _, note := range t.Notes {
		out = fmt.Appendf(out, "\n%s\n", escape(oneLine(note)))
	}
	return out
}

func (t Table) csv() []byte {
	var out bytes.Buffer
	w := csv.NewWriter(&out)
	for _, row := range append([][]string{t.Header}, t.Rows...) {
		cells := make([]string, len(row))
		for i, cell := range row {
			if cells[i] = cell; formula.MatchString(cell) && !number.MatchString(cell) {
				cells[i] = "'" + cell
			}
		}
		_ = w.Write(cells) // a buffer takes everything
	}
	w.Flush()
	return out.Bytes()
}
