package report

import (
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
