package flowfile

import (
	"cmp"
	"fmt"
	"regexp"
	"slices"
	"strings"
	"unicode"

	"gselab/switchd/units"
	"gselab/traffic/internal/table"
)

// role is what a column holds.
type role int

const (
	srcColumn role = iota
	dstColumn
	sizeColumn
	startColumn
	priorityColumn
	roles
)

// columnNames are the words for each role. The first is used in messages.
var columnNames = [roles][]string{
	srcColumn:      {"src", "source", "from", "sender"},
	dstColumn:      {"dst", "dest", "destination", "to", "receiver", "target"},
	sizeColumn:     {"size", "bytes", "length"},
	startColumn:    {"start", "time", "at", "arrival", "begin", "timestamp"},
	priorityColumn: {"priority", "prio", "pg"},
}

// fillers are words that add nothing to a column's name.
var fillers = []string{"flow", "message", "msg", "host", "node", "id", "in"}

var (
	humps     = regexp.MustCompile(`(\p{Ll}{2})(\p{Lu})`)
	timeWords = strings.NewReplacer("pico", "p", "nano", "n", "micro", "u", "milli", "m", "seconds", "s", "secs", "s")
)

// header is the row that names a table's columns.
type header struct {
	table.Line
	separator rune
	cells     []string
	// at has the columns of each role. Only one is right.
	at [roles][]int
	// unit has the words that follow each role's name.
	unit [roles]string
}

// findHeader returns nil unless line names at least the source and the destination.
func findHeader(line table.Line) *header {
	line.Text = strings.TrimLeft(line.Text, "#/")
	// A space comes last, since a name may hold one.
	for _, separator := range strings.ReplaceAll(table.Separators, " ", "") + " " {
		h := &header{Line: line, separator: separator, cells: line.Cells(separator)}
		for len(h.cells) > 0 && h.cells[len(h.cells)-1] == "" {
			h.cells = h.cells[:len(h.cells)-1]
		}
		for i, cell := range h.cells {
			if role, unit, known := readName(cell); known {
				h.at[role], h.unit[role] = append(h.at[role], i), unit
			}
		}
		// In prose such as "from rack 1 to rack 2", the words are no columns.
		isProse := separator == ' ' && (h.at[sizeColumn] == nil || slices.ContainsFunc(h.cells, isDigits))
		if h.at[srcColumn] != nil && h.at[dstColumn] != nil && !isProse {
			return h
		}
	}
	return nil
}

// readName takes "Start time (us)" or "sizeKB" apart.
func readName(cell string) (r role, unit string, known bool) {
	parts := strings.FieldsFunc(humps.ReplaceAllString(cell, "$1 $2"), func(r rune) bool { return !unicode.IsLetter(r) && !unicode.IsDigit(r) })
	parts = slices.DeleteFunc(parts, func(part string) bool { return slices.Contains(fillers, strings.ToLower(part)) })
	for r := range roles {
		isName := func(part string) bool { return slices.Contains(columnNames[r], strings.ToLower(part)) }
		if len(parts) == 0 || !isName(parts[0]) {
			continue
		}
		rest := parts[1:]
		if r == startColumn {
			rest = slices.DeleteFunc(rest, isName)
		}
		// With more words, "src port" is another column than "src".
		return r, strings.Join(rest, " "), len(rest) == 0 || r == sizeColumn || r == startColumn
	}
	return 0, "", false
}

func (h *header) check() error {
	for r, columns := range h.at {
		if len(columns) > 1 {
			return h.Errorf("the columns %.40q and %.40q may both be the %s; rename one", h.cells[columns[0]], h.cells[columns[1]], columnNames[r][0])
		}
	}
	if h.at[sizeColumn] == nil {
		return h.Errorf("no column has the flows' sizes; name one size_bytes, or size (KB)")
	}
	return nil
}

// cell returns a row's cell of a role, and "" if there is none.
func (h *header) cell(cells []string, r role) string {
	if h.at[r] == nil || h.at[r][0] >= len(cells) {
		return ""
	}
	return cells[h.at[r][0]]
}

// hosts counts the row's cells of source and destination that name a host.
func (h *header) hosts(line table.Line) (count int) {
	cells := line.Cells(h.separator)
	for _, r := range []role{srcColumn, dstColumn} {
		if !line.IsComment() && hostCell.MatchString(h.cell(cells, r)) {
			count++
		}
	}
	return count
}

// isFlow reports whether a line is meant as a flow, even if mistyped or cut short.
func (h *header) isFlow(line table.Line) bool { return h.hosts(line) > 0 }

func (h *header) isWholeFlow(line table.Line) bool { return h.hosts(line) == 2 }

// takeUnits reads a row of units below the header, and reports whether line is one.
func (h *header) takeUnits(line table.Line) bool {
	cells, unit := line.Cells(h.separator), h.unit
	for _, r := range []role{sizeColumn, startColumn} {
		word := strings.Trim(h.cell(cells, r), "()[]-")
		unit[r] = cmp.Or(unit[r], word)
		if word != "" && !strings.EqualFold(word, unit[r]) {
			return false
		}
	}
	if strings.ContainsFunc(line.Text, unicode.IsDigit) {
		return false
	}
	h.unit = unit
	return true
}

// unused names the columns that have no role.
func (h *header) unused() (names []string) {
	used := slices.Concat(h.at[:]...)
	for i, cell := range h.cells {
		if cell != "" && !slices.Contains(used, i) {
			names = append(names, fmt.Sprintf("%.40q", cell))
		}
	}
	return names
}

func sizeUnit(word string) (units.Bytes, error) {
	unit, err := units.ParseBytes("1" + word)
	if err != nil || word != "" && !unicode.IsLetter(rune(word[0])) {
		return 0, fmt.Errorf("%.40q is not a clear unit of size; use B, KB, MB, GB, KiB, MiB or GiB", word)
	}
	return unit, nil
}

func timeUnit(word string) (units.Time, error) {
	unit, err := units.ParseTime("1" + timeWords.Replace(strings.ToLower(word)))
	if err != nil || strings.ContainsFunc(word, unicode.IsDigit) {
		return 0, fmt.Errorf("%.40q is not a unit of time; use ps, ns, us, ms or s", word)
	}
	return unit, nil
}
