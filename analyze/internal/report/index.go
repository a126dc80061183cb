package report

import (
	"cmp"
	"regexp"

	"conan.example/conan/analyze/internal/figure"
	"conan.example/conan/analyze/internal/table"
)

// Mark is in every page that this package writes.
const Mark = `<meta name="generator" content="conan analyze">`

// A Section is a part of an analysis: a figure, if it has one, then tables.
type Section struct {
	Title  string
	Figure *figure.Figure
	Tables []table.Table
}

// An Index is the front page of an analysis.
type Index struct {
	Summary  string
	Warnings []string
	Sections []Section
	// Campaigns has a row for each campaign, and Reports the path of that row's report.
	Campaigns table.Table
	Reports   []string
}

// HTML returns the page. It names the files of its figures and tables, which must be beside it.
func (i Index) HTML() ([]byte, error) { return render("index.tmpl", i) }

// link matches what index.tmpl writes for one format of a figure or table, and for a campaign's report.
var link = regexp.MustCompile(`<a href="([\w-]+\.\w+)">(?:SVG|PNG|PDF|Markdown|CSV|LaTeX)</a>|<td><a href="(reports/[\w.@-]+\.html)">`)

// Linked returns the files that were written with an index page, relative to its folder.
func Linked(page []byte) []string {
	var names []string
	for _, match := range link.FindAllStringSubmatch(string(page), -1) {
		names = append(names, cmp.Or(match[1], match[2]))
	}
	return names
}
