package campaign

import (
	"encoding/csv"
	"io"
	"slices"
	"strconv"
	"strings"

	"gselab/orchestrator/internal/run/results"
)

// WriteCSV puts a table, whose first row is its header, into the campaign's folder. That of a fast-forwarded campaign is marked.
func (s *Store) WriteCSV(name string, rows [][]string) error {
	if s.Campaign.Fast {
		rows = slices.Clone(rows)
		mark := results.ApproximateColumn
		for i, row := range rows {
			rows[i] = append(slices.Clip(row), mark)
			mark = "true"
		}
	}
	return s.WriteFile(name, func(w io.Writer) error { return csv.NewWriter(w).WriteAll(rows) })
}

// NumberCell is empty for a missing figure.
func NumberCell(value *float64) string {
	if value == nil {
		return ""
	}
	return strconv.FormatFloat(*value, 'f', -1, 64)
}

// TextCell is valid UTF-8 that a spreadsheet does not take for a formula.
func TextCell(text string) string { return results.TextCell(strings.ToValidUTF8(text, "?")) }

func textCells(texts []string) []string {
	cells := make([]string, len(texts))
	for i, text := range texts {
		cells[i] = TextCell(text)
	}
	return cells
}
