// Package report writes self-contained HTML: the page of one campaign, and the index of an analysis.
// It may import the other packages under analyze, results, and the pure packages of campaign.
package report

import (
	"bytes"
	"embed"
	"fmt"
	"html/template"
)

//go:embed *.tmpl
var files embed.FS

var templates = template.Must(template.ParseFS(files, "*.tmpl"))

func render(name string, data any) ([]byte, error) {
	var out bytes.Buffer
	if err := templates.ExecuteTemplate(&out, name, data); err != nil {
		return nil, fmt.Errorf("writing a report: %w", err)
	}
	return out.Bytes(), nil
}
