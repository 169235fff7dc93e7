package stored

import (
	"encoding/csv"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"slices"
	"strings"
)

// ReadCSV gives row each row of a table whose header begins with columns. The cells are valid only during the call.
func ReadCSV(path string, columns []string, row func(cells []string) error) error {
	return ReadGrownCSV(path, columns, len(columns), row)
}

// ReadGrownCSV is ReadCSV for a table that once had only the first needed of its columns. The cells of a column
// that it lacks are empty.
func ReadGrownCSV(path string, columns []string, needed int, row func(cells []string) error) error {
	return readText(path, func(text io.Reader) error {
		table := csv.NewReader(text)
		table.ReuseRecord = true
		header, err := table.Read()
		present := 0
		for present < min(len(header), len(columns)) && strings.EqualFold(header[present], columns[present]) {
			present++
		}
		if err != nil || present < needed {
			return damage{fmt.Errorf("its first line must begin with %s", strings.Join(columns[:needed], ","))}
		}
		known := make([]string, len(columns))
		for {
			cells, err := table.Read()
			if errors.Is(err, io.EOF) {
				return nil
			}
			if err != nil {
				return damage{err}
			}
			if !slices.ContainsFunc(cells, func(cell string) bool { return cell != "" }) {
				continue
			}
			copy(known, cells[:present])
			if err := row(known); err != nil {
				line, _ := table.FieldPos(0)
				return damage{fmt.Errorf("line %d: %w", line, err)}
			}
		}
	})
}

// CheckRows checks that a table, unless it has been removed, has as many rows as the file named source implies.
func CheckRows(path string, columns []string, wanted int, source string) error {
	rows := 0
	err := ReadCSV(path, columns, func([]string) error {
		rows++
		return nil
	})
	if errors.Is(err, fs.ErrNotExist) {
		return nil
	}
	if err == nil && rows != wanted {
		return Damagef(path, "it should have %d rows by %s, and has %d", wanted, source, rows)
	}
	return err
}
