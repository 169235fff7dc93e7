// Package benchmarkreport writes a benchmark's report: to the terminal, and as Markdown, CSV and JSON.
package benchmarkreport

import (
	"bytes"
	"encoding/csv"
	"encoding/json"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strconv"

	"gselab/orchestrator/internal/run/results"
	"gselab/orchestrator/internal/study/benchmark"
)

// The files of a benchmark's folder.
const (
	MarkdownFile = "report.md"
	JSONFile     = "benchmark.json"
	TablesFolder = "tables"
)

// Write replaces the report in a benchmark's folder.
func Write(dir string, r *benchmark.Report) error {
	if err := write(dir, r); err != nil {
		return fmt.Errorf("cannot write the report: %w; mend that, and the same command goes on from here", err)
	}
	return nil
}

func write(dir string, r *benchmark.Report) error {
	data, err := json.MarshalIndent(r, "", " ")
	if err != nil {
		return err
	}
	files := map[string][]byte{JSONFile: append(data, '\n'), MarkdownFile: markdown(r)}
	add := func(t *benchmark.Table, approximate bool) {
		files[filepath.Join(TablesFolder, t.Name+".csv")] = asCSV(t, approximate)
	}
	add(leftOut(r), false)
	for _, t := range r.Setup {
		add(t, false)
	}
	for _, test := range r.Tests {
		for _, t := range test.Tables {
			add(t, test.Approximate)
		}
	}
	// An earlier command may have chosen other tests.
	old, _ := fs.Glob(os.DirFS(dir), TablesFolder+"/[0-9]*.[0-9]*.csv")
	for _, name := range old {
		if err := os.Remove(filepath.Join(dir, name)); err != nil {
			return err
		}
	}
	if err := os.MkdirAll(filepath.Join(dir, TablesFolder), 0o777); err != nil {
		return err
	}
	for name, data := range files {
		if err := os.WriteFile(filepath.Join(dir, name), data, 0o666); err != nil {
			return err
		}
	}
	return nil
}

func leftOut(r *benchmark.Report) *benchmark.Table {
	t := &benchmark.Table{Name: "left-out", Columns: []string{"Section", "Title", "Reason"}}
	for _, test := range r.LeftOut {
		t.Rows = append(t.Rows, []any{test.Section, test.Title, test.Reason})
	}
	return t
}

func asCSV(t *benchmark.Table, approximate bool) []byte {
	records := [][]string{nil}
	for _, column := range t.Columns {
		records[0] = append(records[0], results.TextCell(column))
	}
	for _, row := range t.Rows {
		record := make([]string, len(row))
		for i, cell := range row {
			switch value := cell.(type) {
			case string:
				record[i] = results.TextCell(value)
			case float64:
				record[i] = strconv.FormatFloat(value, 'f', -1, 64)
			}
		}
		records = append(records, record)
	}
	if approximate {
		for i := range records {
			records[i] = append(records[i], "true")
		}
		records[0][len(t.Columns)] = "approximate"
	}
	var text bytes.Buffer
	_ = csv.NewWriter(&text).WriteAll(records) // a buffer cannot fail
	return text.Bytes()
}
