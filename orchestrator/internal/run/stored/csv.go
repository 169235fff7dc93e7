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
	return readText(path, func(text io.Reader) error {
		table := csv.NewReader(text)
		table.ReuseRecord = true
		header, err := table.Read()
		if err != nil || len(header) < len(columns) || !slices.EqualFunc(header[:len(columns)], columns, strings.EqualFold) {
			return damage{fmt.Errorf("its first line must begin with %s", strings.Join(columns, ","))}
		}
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
			if err := row(cells); err != nil {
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
