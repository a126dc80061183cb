package table

import (
	"fmt"
	"regexp"
	"strings"
)

var latexEscapes = strings.NewReplacer(
	`\`, `\textbackslash{}`, "&", `\&`, "%", `\%`, "$", `\$`, "#", `\#`, "_", `\_`, "{", `\{`, "}", `\}`,
	"~", `\textasciitilde{}`, "^", `\textasciicircum{}`, "<", `\textless{}`, ">", `\textgreater{}`, "|", `\textbar{}`,
	"[", "{[}", "*", "{*}", "±", `$\pm$`, "×", `$\times$`)

// LaTeX numbers a table itself.
var paperNumber = regexp.MustCompile(`^Table [IVX]+\. `)

const (
	// A row of about this many characters fills the width of a page.
	pageCharacters = 120
	// A float cannot break across pages, so a table with more lines than this becomes several.
	pageLines = 45
	// A column wraps at no fewer characters than this. If the table is then still too wide, it is scaled down.
	narrowestWrap = 16
	// The width of an average character, with a little to spare.
	characterEms = 0.54
)

// latex fits the table to a page. It needs the package graphicx.
func (t Table) latex() []byte {
	t = t.Without(t.TooWideToPrint...)
	widths := t.columnWidths()
	var columns string
	for _, width := range widths {
		columns += fmt.Sprintf("p{%.1fem}", characterEms*float64(width))
	}
	var out []byte
	pages := t.pages(widths)
	for i, rows := range pages {
		title := latexEscapes.Replace(paperNumber.ReplaceAllString(t.Title, ""))
		if i > 0 {
			title += " (continued)"
		}
		out = fmt.Appendf(out, `\begin{table*}
\centering\footnotesize\setlength{\tabcolsep}{3pt}\renewcommand{\arraystretch}{1.2}
\caption{%s}
\resizebox{\ifdim\width>\linewidth\linewidth\else\width\fi}{!}{\begin{tabular}{%s}
\hline
%s\hline
`, title, columns, latexRow(t.Header))
		for _, row := range rows {
			out = append(out, latexRow(row)...)
		}
		out = append(out, "\\hline\n\\end{tabular}}\n"...)
		if i == len(pages)-1 {
			for _, note := range t.Notes {
				out = fmt.Appendf(out, "\\par\\smallskip\\raggedright %s\n", latexEscapes.Replace(oneLine(note)))
			}
		}
		out = append(out, "\\end{table*}\n"...)
	}
	return out
}

// latexRow ends the row by name, because \raggedright changes the meaning of \\.
func latexRow(cells []string) string {
	return join(cells, " & ", func(cell string) string { return `\raggedright ` + latexEscapes.Replace(cell) }) + " \\tabularnewline\n"
}

// columnWidths wraps the widest columns until the table fits a page. No column is narrower than its longest word.
func (t Table) columnWidths() []int {
	words, cells := make([]int, len(t.Header)), make([]int, len(t.Header))
	for r, row := range append([][]string{t.Header}, t.Rows...) {
		for i, cell := range row {
			for word := range strings.FieldsSeq(cell) {
				// One more, since a short word may be all wide letters.
				words[i] = max(words[i], len(word)+1)
			}
			if r > 0 {
				cells[i] = max(cells[i], len(cell))
			}
		}
	}
	widths := make([]int, len(t.Header))
	for wrap := pageCharacters; wrap >= narrowestWrap; wrap-- {
		total := 0
		for i := range widths {
			widths[i] = max(words[i], min(cells[i], wrap))
			total += widths[i]
		}
		if total <= pageCharacters {
			break
		}
	}
	return widths
}

func (t Table) pages(widths []int) [][][]string {
	pages, used := [][][]string{nil}, 0
	for _, row := range t.Rows {
		lines := 1
		for i, cell := range row {
			lines = max(lines, (len(cell)+widths[i]-1)/max(1, widths[i]))
		}
		if used > 0 && used+lines > pageLines {
			pages, used = append(pages, nil), 0
		}
		pages[len(pages)-1], used = append(pages[len(pages)-1], row), used+lines
	}
	return pages
}
