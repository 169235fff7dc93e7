package terminal

import (
	"fmt"
	"io"

	"gselab/orchestrator/internal/study/campaign"
	"gselab/switchd/config/spelling"
)

const sectionRowsShown = 60

// PrintSection prints the first rows of a table.
func PrintSection(w io.Writer, s campaign.Section) {
	fmt.Fprintf(w, "\n%s\n", spelling.Printable(s.Title))
	if s.Note != "" {
		fmt.Fprintln(w, spelling.Printable(s.Note))
	}
	var rows [][]string
	for _, row := range append([][]string{s.Columns}, s.Rows[:min(len(s.Rows), sectionRowsShown)]...) {
		cells := make([]string, len(row))
		for i, cell := range row {
			cells[i] = spelling.Printable(cell)
		}
		rows = append(rows, cells)
	}
	printColumns(w, rows)
	if left := len(s.Rows) - sectionRowsShown; left > 0 {
		fmt.Fprintf(w, "%s has %s\n", s.File, spelling.Count(left, "more row"))
	}
}
