// Package show turns the state of a deployed lab into tables.
package show

import (
	"encoding/csv"
	"encoding/json"
	"fmt"
	"io"
	"slices"
	"strconv"
	"strings"
	"text/tabwriter"

	"gselab/orchestrator/internal/run/results"
	"gselab/switchd/units"
)

// The formats.
const (
	Text = "table"
	JSON = "json"
	CSV  = "csv"
)

// jsonFormat is the version of the JSON output.
const jsonFormat = 1

// Table has cells that are strings or numbers.
type Table struct {
	Columns []string
	Rows    [][]any
}

// Objects returns each row by the names of its columns.
func (t *Table) Objects() []map[string]any {
	objects := make([]map[string]any, len(t.Rows))
	for i, row := range t.Rows {
		objects[i] = map[string]any{}
		for column, name := range t.Columns {
			objects[i][name] = row[column]
			if bytes, ok := row[column].(units.Bytes); ok {
				objects[i][name] = int64(bytes) // not text with a unit
			}
		}
	}
	return objects
}

func (t *Table) lines(text func(string) string) [][]string {
	lines := [][]string{t.Columns}
	for _, row := range t.Rows {
		line := make([]string, len(row))
		for i, cell := range row {
			switch cell := cell.(type) {
			case string:
				line[i] = text(cell)
			case float64:
				line[i] = strconv.FormatFloat(cell, 'f', -1, 64)
			default:
				line[i] = fmt.Sprintf("%d", cell)
			}
		}
		lines = append(lines, line)
	}
	return lines
}

// WriteCSV writes the table with a header.
func (t *Table) WriteCSV(w io.Writer) error {
	return csv.NewWriter(w).WriteAll(t.lines(results.TextCell))
}

// without returns a copy of the table that lacks one of its columns.
func (t *Table) without(column string) *Table {
	at := slices.Index(t.Columns, column)
	narrower := &Table{Columns: slices.Delete(slices.Clone(t.Columns), at, at+1)}
	for _, row := range t.Rows {
		narrower.Rows = append(narrower.Rows, slices.Delete(slices.Clone(row), at, at+1))
	}
	return narrower
}

// WriteText writes aligned columns.
func (t *Table) WriteText(w io.Writer) error {
	aligned := tabwriter.NewWriter(w, 0, 0, 2, ' ', 0)
	for _, line := range t.lines(strings.TrimSpace) {
		fmt.Fprintln(aligned, strings.Join(line, "\t"))
	}
	return aligned.Flush()
}

// WriteJSON writes an object with these fields and the format's version.
func WriteJSON(w io.Writer, fields map[string]any) error {
	fields["format"] = jsonFormat
	encoder := json.NewEncoder(w)
	encoder.SetIndent("", "  ")
	return encoder.Encode(fields)
}
