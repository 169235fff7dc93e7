package tune

import (
	"encoding/csv"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"slices"
	"strings"

	"gselab/switchd/config/document"
	"gselab/switchd/config/spelling"
)

// A sheetRow has its cells by the name of their column.
type sheetRow struct {
	line  int
	cells map[string]string
}

// readSheet reads a CSV file as gselab wrote it or a spreadsheet saved it. Its header is the first line that has the columns needed.
func readSheet(path string, needed ...string) ([]sheetRow, error) {
	lines, err := readLines(path)
	if err != nil {
		return nil, err
	}
	for start, line := range lines {
		for _, separator := range ",;\t" {
			header, _ := newSheetReader(strings.ToLower(line), separator).Read()
			trimCells(header)
			if slices.ContainsFunc(needed, func(column string) bool { return !slices.Contains(header, column) }) {
				continue
			}
			// Blank lines in place of those above keep the numbers of the rest.
			text := strings.Repeat("\n", start+1) + strings.Join(lines[start+1:], "\n")
			rows, err := readRows(newSheetReader(text, separator), header, needed)
			if err != nil {
				return nil, fmt.Errorf("%s is damaged: %w; mend it, or run its campaign again", path, err)
			}
			return rows, nil
		}
	}
	return nil, fmt.Errorf("%s has no line that names the columns %s; save it as CSV with its header, or run its campaign again",
		path, spelling.And(needed))
}

func readLines(path string) ([]string, error) {
	file, err := os.Open(path)
	if errors.Is(err, fs.ErrNotExist) {
		return nil, fmt.Errorf("there is no %s; run the campaign that tunes, and give its results folder, relative to this file", path)
	}
	var data []byte
	if err == nil {
		defer file.Close()
		data, err = io.ReadAll(io.LimitReader(file, int64(document.MaxSize)+1))
	}
	if err != nil {
		return nil, fmt.Errorf("%w; give the results folder of a campaign that tuned", err)
	}
	if len(data) > int(document.MaxSize) {
		return nil, fmt.Errorf("%s is larger than %v; keep only the rows that are needed", path, document.MaxSize)
	}
	return document.Lines(data)
}

func newSheetReader(text string, separator rune) *csv.Reader {
	reader := csv.NewReader(strings.NewReader(text))
	reader.Comma, reader.FieldsPerRecord, reader.TrimLeadingSpace = separator, -1, separator != '\t'
	return reader
}

func trimCells(cells []string) {
	for i, cell := range cells {
		cells[i] = strings.TrimSpace(cell)
	}
}

func readRows(reader *csv.Reader, header, needed []string) (rows []sheetRow, err error) {
	for _, column := range needed {
		if slices.Contains(header[slices.Index(header, column)+1:], column) {
			return nil, fmt.Errorf("it has two columns %s", column)
		}
	}
	for header[len(header)-1] == "" {
		header = header[:len(header)-1]
	}
	for {
		cells, err := reader.Read()
		switch {
		case errors.Is(err, io.EOF) && rows == nil:
			return nil, errors.New("it has no rows")
		case errors.Is(err, io.EOF):
			return rows, nil
		case err != nil:
			return nil, err
		}
		trimCells(cells)
		if strings.Join(cells, "") == "" {
			continue
		}
		row := sheetRow{cells: map[string]string{}}
		row.line, _ = reader.FieldPos(0)
		// A row that was cut short could otherwise pass for one with fewer settings.
		if len(cells) < len(header) || strings.Join(cells[len(header):], "") != "" {
			return nil, fmt.Errorf("line %d has %s, and the header %d", row.line, spelling.Count(len(cells), "cell"), len(header))
		}
		for i, column := range header {
			row.cells[column] = cells[i]
		}
		rows = append(rows, row)
	}
}
