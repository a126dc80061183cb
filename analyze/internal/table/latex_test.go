package table

import (
	"fmt"
	"strings"
	"testing"
)

func TestLongTableIsSplitAndKeepsEveryRow(t *testing.T) {
	long := Table{Header: []string{"Name", "Text"}, Notes: []string{"the note"}}
	for i := range pageLines {
		long.Add(fmt.Sprintf("row-%d.", i), strings.Repeat("word ", 30))
	}
	latex := string(long.latex())
	if floats := strings.Count(latex, `\begin{table*}`); floats < 2 || strings.Count(latex, "Name") != floats || strings.Count(latex, "the note") != 1 {
		t.Errorf("want several floats, each with the header, and the note once:\n%s", latex)
	}
	for _, row := range long.Rows {
		if strings.Count(latex, row[0]) != 1 {
			t.Errorf("%s is not there once", row[0])
		}
	}
	if widths := long.columnWidths(); widths[0]+widths[1] > pageCharacters {
		t.Errorf("columns of %v characters do not fit a page", widths)
	}
}

func TestLatexKeepsTextAsTextAndLeavesOutWideColumns(t *testing.T) {
	table := Table{Title: "Table IV. Bugs", Header: []string{"Source", "Text"}, TooWideToPrint: []string{"Source"}}
	table.Add("a-long-address", "50% of <reads>")
	latex := string(table.latex())
	if !strings.Contains(latex, `50\% of \textless{}reads\textgreater{}`) || !strings.Contains(latex, `\caption{Bugs}`) || strings.Contains(latex, "address") {
		t.Errorf("got\n%s", latex)
	}
	if !strings.Contains(string(table.csv()), "address") {
		t.Error("the CSV lost a column")
	}
}
