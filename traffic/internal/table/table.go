// Package table reads rows of numbers from text as people, scripts and
// spreadsheets save it. It finds the encoding and the separator; what the rows
// mean is left to the caller.
package table

import (
	"bytes"
	"encoding/csv"
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"
	"unicode/utf8"

	"golang.org/x/text/encoding/charmap"
	"golang.org/x/text/encoding/unicode"
)

// MaxBytes is the size of the largest file that Read takes.
const MaxBytes = 4 << 20

// Separators are tried in this order. A space stands for any white space. The
// comma comes last because it may also be part of a number.
const Separators = ";\t| ,"

// sampleLines is how many lines decide the separator.
const sampleLines = 1000

// Row is a line that is not blank.
type Row struct {
	Line int
	// Cells are the cells that are not empty: at least one.
	Cells []string
	// Comment says that the line starts with # or //. Cells are then its words.
	Comment bool
}

func (r Row) String() string { return strings.Join(r.Cells, " ") }

// Errorf returns an error that names the row's line.
func (r Row) Errorf(format string, args ...any) error {
	return Line{Number: r.Line}.Errorf(format, args...)
}

// tidy gives each character that has look-alikes its plain form.
var tidy = strings.NewReplacer(
	"\r\r\n", "\n", "\r\n", "\n", "\r", "\n",
	"\ufeff", "", "\u200b", "", "\x1a", "",
	"\u00a0", " ", "\u202f", " ", "\u2009", " ",
	"\u2019", "'", "\u2212", "-",
)

var spacedPercent = regexp.MustCompile(` +%`)

// Line is a line that is not blank. It keeps the tabs at its ends, which may stand for empty cells.
type Line struct {
	Number int
	Text   string
}

// Errorf returns an error that names the line.
func (l Line) Errorf(format string, args ...any) error {
	return fmt.Errorf("line %d: %s", l.Number, fmt.Sprintf(format, args...))
}

// Text returns a file in UTF-8, with plain line ends and spaces.
func Text(data []byte) (string, error) {
	// Decoding is slow and copies twice, which a large file in plain ASCII is spared.
	if !slices.ContainsFunc(data, func(b byte) bool { return b >= utf8.RuneSelf || b < ' ' && b != '\n' && b != '\t' }) {
		return string(data), nil
	}
	text, err := decode(data)
	return tidy.Replace(text), err
}

// Lines splits a file into lines.
func Lines(data []byte) ([]Line, error) {
	text, err := Text(data)
	if err != nil {
		return nil, err
	}
	if strings.Contains(text, " %") {
		text = spacedPercent.ReplaceAllString(text, "%")
	}
	var lines []Line
	number := 0
	for text := range strings.Lines(text) {
		number++
		if strings.TrimSpace(text) != "" {
			lines = append(lines, Line{number, strings.Trim(text, " \n")})
		}
	}
	return lines, nil
}

// Read splits a file into rows.
func Read(data []byte) ([]Row, error) {
	if len(data) > MaxBytes {
		return nil, fmt.Errorf("the file is larger than %d MiB; use fewer rows", MaxBytes>>20)
	}
	lines, err := Lines(data)
	if err != nil {
		return nil, err
	}
	separator := findSeparator(lines[:min(len(lines), sampleLines)])
	var rows []Row
	for _, l := range lines {
		if row := l.row(separator); len(row.Cells) > 0 {
			rows = append(rows, row)
		}
	}
	return rows, nil
}

// decode reads UTF-8, UTF-16 with or without a byte order mark, and Windows-1252.
func decode(data []byte) (string, error) {
	encoding := unicode.UTF8
	switch {
	case bytes.HasPrefix(data, []byte{0xFF, 0xFE}), len(data) > 1 && data[0] != 0 && data[1] == 0:
		encoding = unicode.UTF16(unicode.LittleEndian, unicode.UseBOM)
	case bytes.HasPrefix(data, []byte{0xFE, 0xFF}), len(data) > 1 && data[0] == 0:
		encoding = unicode.UTF16(unicode.BigEndian, unicode.UseBOM)
	case !utf8.Valid(data):
		encoding = charmap.Windows1252
	}
	text, err := encoding.NewDecoder().Bytes(data)
	if err != nil || bytes.IndexByte(text, 0) >= 0 {
		return "", errors.New("the file is not text; from a spreadsheet, save it as CSV")
	}
	return string(text), nil
}

// findSeparator returns the one that makes the most lines rows of numbers.
func findSeparator(lines []Line) rune {
	best, bestScore := ' ', 0
	for _, separator := range Separators {
		score := 0
		for _, l := range lines {
			cells := l.row(separator).Cells
			if len(cells) > 1 && IsNumber(cells[0]) && IsNumber(cells[1]) {
				score++
			}
		}
		if score > bestScore {
			best, bestScore = separator, score
		}
	}
	return best
}

// sheetError is what a spreadsheet saves for a formula that failed.
var sheetError = regexp.MustCompile(`^#(?:N/A|NV|[A-Z/0]+[!?]|#{2,}[,;\t]\d)`)

// IsComment reports whether the line starts with # or //, and not with a cell such as #N/A.
func (l Line) IsComment() bool {
	text := strings.TrimLeft(l.Text, "\" \t")
	return strings.HasPrefix(text, "#") && !sheetError.MatchString(text) || strings.HasPrefix(text, "//")
}

// Cells splits the line, up to any comment at its end. Empty cells keep their places.
func (l Line) Cells(separator rune) []string {
	text := l.Text
	for _, start := range []string{" #", "\t#"} {
		if before, rest, found := strings.Cut(text, start); found && strings.Count(before, `"`)%2 == 0 && !sheetError.MatchString("#"+rest) {
			text = before
		}
	}
	if separator == ' ' {
		text = strings.Join(strings.Fields(text), " ")
	}
	cells := splitCells(text, separator)
	for i, cell := range cells {
		cells[i] = strings.TrimSpace(cell)
	}
	return cells
}

func (l Line) row(separator rune) Row {
	if l.IsComment() {
		return Row{Line: l.Number, Cells: strings.Fields(strings.TrimLeft(l.Text, "\"#/ \t")), Comment: true}
	}
	return Row{Line: l.Number, Cells: slices.DeleteFunc(l.Cells(separator), func(cell string) bool { return cell == "" })}
}

func splitCells(text string, separator rune) []string {
	if strings.Contains(text, `"`) {
		reader := csv.NewReader(strings.NewReader(text))
		reader.Comma, reader.LazyQuotes, reader.TrimLeadingSpace = separator, true, separator != '\t'
		if cells, err := reader.Read(); err == nil {
			return cells
		}
	}
	return strings.Split(text, string(separator))
}
