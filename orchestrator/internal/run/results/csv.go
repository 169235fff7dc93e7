package results

import (
	"bufio"
	"bytes"
	"iter"
	"math"
	"strconv"
	"strings"
	"unicode"
	"unicode/utf8"

	"gselab/switchd/units"
)

var (
	flowColumns    = []string{"flow", "group", "src", "dst", "size_bytes", "start_ns", "fct_ns", "ideal_ns", "status", "job", "iteration"}
	failureColumns = []string{"flow", "failed_at_ns", "reason"}
)

// neededFlowColumns is how many of flowColumns every flows.csv has.
const neededFlowColumns = 9

// TextCell puts an apostrophe before text that a spreadsheet would take for a
// formula, and before an apostrophe, so that cellText can undo it.
func TextCell(text string) string {
	if text != "" && strings.ContainsRune("=+-@'\t\r ", rune(text[0])) {
		return "'" + text
	}
	return text
}

func cellText(cell string) string { return strings.TrimPrefix(cell, "'") }

func numberCell(value float64) string { return strconv.FormatFloat(value, 'f', -1, 64) }

// A csvRow is a line being made. Each cell is followed by a comma.
type csvRow []byte

// cell quotes as encoding/csv does.
func (r csvRow) cell(text string) csvRow {
	first, _ := utf8.DecodeRuneInString(text)
	if hasSeparator(text) || unicode.IsSpace(first) || text == `\.` {
		text = `"` + strings.ReplaceAll(text, `"`, `""`) + `"`
	}
	return append(append(r, text...), ',')
}

func hasSeparator(text string) bool {
	for _, c := range []byte(text) {
		if c <= ',' && (c == ',' || c == '"' || c == '\r' || c == '\n') {
			return true
		}
	}
	return false
}

func (r csvRow) text(text string) csvRow { return r.cell(TextCell(text)) }

func (r csvRow) integer(value int64) csvRow { return append(appendInteger(r, value), ',') }

func (r csvRow) number(value float64) csvRow {
	if math.Abs(value) < 1<<53 && value == math.Trunc(value) {
		return r.integer(int64(value))
	}
	return append(strconv.AppendFloat(r, value, 'f', -1, 64), ',')
}

// nanoseconds is number for a time of a run. That has at most 15 digits, so its float has the same, and is slower to write.
func (r csvRow) nanoseconds(t units.Time) csvRow {
	r = appendInteger(r, int64(t/units.Nanosecond))
	if ps := t % units.Nanosecond; ps > 0 {
		r = bytes.TrimRight(append(r, '.', '0'+byte(ps/100), '0'+byte(ps/10%10), '0'+byte(ps%10)), "0")
	}
	return append(r, ',')
}

// numberIf leaves the cell empty if the value is not known.
func (r csvRow) numberIf(known bool, value float64) csvRow {
	if !known {
		return r.cell("")
	}
	return r.number(value)
}

// ofCells suits a short table, whose rows are made of strings.
func ofCells(rows iter.Seq[[]string]) iter.Seq[csvRow] {
	return func(yield func(csvRow) bool) {
		for cells := range rows {
			if !yield(joined(cells)) {
				return
			}
		}
	}
}

func joined(cells []string) (row csvRow) {
	for _, cell := range cells {
		row = row.cell(cell)
	}
	return row
}

func writeCSV(path string, columns []string, rows iter.Seq[csvRow]) error {
	return writeFile(path, func(w *bufio.Writer) error {
		write := func(row csvRow) bool {
			row[len(row)-1] = '\n'
			_, err := w.Write(row)
			return err == nil // an error stays in w
		}
		if write(joined(columns)) {
			rows(write)
		}
		return w.Flush()
	})
}
