package flowfile

import (
	"cmp"
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"
	"unicode"

	"gselab/switchd/units"
	"gselab/traffic/internal/table"
)

// hostCell is h3, or a node's number.
var hostCell = regexp.MustCompile(`^([hH])?(\d+)(?:[.,]0{1,2})?$`)

// mostCellLines is how many lines a quoted cell may take.
const mostCellLines = 20

// sheet reads the rows below a header.
type sheet struct {
	*reader
	*header
	sizeUnit  units.Bytes
	startUnit units.Time
	mark      table.Mark
}

func (r *reader) readTable(h *header, lines []table.Line) error {
	s := sheet{reader: r, header: h}
	lines = slices.DeleteFunc(joinQuoted(lines, h.separator), s.isFiller)
	if len(lines) > 0 && h.takeUnits(lines[0]) {
		lines = lines[1:]
	}
	if err := cmp.Or(h.check(), s.readUnits()); err != nil {
		return err
	}
	end := len(lines)
	for end > 0 && !h.isFlow(lines[end-1]) {
		end--
	}
	if end == 0 {
		// With no row that looks like a flow, the first says best what is wrong.
		end = len(lines)
	}
	if end < len(lines) {
		r.warnf("the text from line %d on names no hosts, and is left out", lines[end].Number)
	}
	if unused := h.unused(); unused != nil {
		r.warnf("line %d: these columns are not used: %s", h.Number, strings.Join(unused[:min(len(unused), 12)], ", "))
	}
	for _, line := range lines[:end] {
		cells := line.Cells(h.separator)
		for _, r := range []role{sizeColumn, startColumn} {
			number, _ := cutUnit(h.cell(cells, r))
			s.mark |= table.MarkOf(number)
		}
	}
	for _, line := range lines[:end] {
		if err := s.readRow(line); err != nil {
			return err
		}
	}
	return nil
}

// joinQuoted puts together the lines of a row in which a quoted cell has line breaks.
func joinQuoted(lines []table.Line, separator rune) []table.Line {
	isOdd := func(l table.Line) bool { return strings.Count(l.Text, `"`)%2 == 1 }
	joined := lines[:0]
	for i := 0; i < len(lines); i++ {
		line := lines[i]
		if isOdd(line) && !line.IsComment() && strings.Contains(string(separator)+line.Text, string(separator)+`"`) {
			rest := lines[i+1 : min(len(lines), i+mostCellLines)]
			for _, next := range rest[:slices.IndexFunc(rest, isOdd)+1] {
				line.Text += " " + next.Text
				i++
			}
		}
		joined = append(joined, line)
	}
	return joined
}

// isFiller reports whether a line is a comment, empty cells, a rule or the header again.
func (s *sheet) isFiller(line table.Line) bool {
	return line.IsComment() || strings.Trim(line.Text, table.Separators+`"-=:`) == "" || strings.EqualFold(line.Text, s.Text)
}

func (s *sheet) readUnits() (err error) {
	if s.sizeUnit, err = s.columnSizeUnit(s.unit[sizeColumn]); err != nil {
		return s.Errorf("in the column %.40q, %v", s.cell(s.cells, sizeColumn), err)
	}
	name := s.cell(s.cells, startColumn)
	if s.unit[startColumn] == "" {
		s.startUnit = s.TimeUnit
	} else if s.startUnit, err = timeUnit(s.unit[startColumn]); err != nil {
		return s.Errorf("in the column %.40q, %v", name, err)
	}
	switch {
	case s.TimeUnit != 0 && name == "":
		return s.Errorf("time_unit is given, and no column has the flows' starts; name one start")
	case s.TimeUnit != 0 && s.TimeUnit != s.startUnit:
		return s.Errorf("the column %.40q has another unit than time_unit; remove time_unit", name)
	}
	return nil
}

// columnSizeUnit reconciles the header's word with the key size_unit.
func (s *sheet) columnSizeUnit(word string) (units.Bytes, error) {
	if word == "" && strings.Contains(strings.ToLower(s.cell(s.cells, sizeColumn)), "bytes") {
		word = "bytes"
	}
	unit, err := sizeUnit(word)
	switch {
	case s.SizeUnit == 0 && err != nil:
		return 0, fmt.Errorf("%w, or give the bytes in one as size_unit", err)
	case s.SizeUnit == 0:
		return unit, nil
	case err == nil && word != "" && unit != s.SizeUnit:
		return 0, errors.New("the unit is another than size_unit; remove size_unit")
	}
	return s.SizeUnit, nil
}

func (s *sheet) readRow(line table.Line) error {
	cells := line.Cells(s.separator)
	if len(cells) > len(s.cells) && strings.Join(cells[len(s.cells):], "") != "" {
		return line.Errorf("the row has more cells than the header's %d; name each column, and put quotes round a cell that holds a %q", len(s.cells), s.separator)
	}
	for _, r := range []role{srcColumn, dstColumn, sizeColumn, startColumn} {
		if s.at[r] != nil && s.cell(cells, r) == "" {
			return line.Errorf("the row has no %s; fill it in, or start a note with #", columnNames[r][0])
		}
	}
	src, badSrc := s.readHost(s.cell(cells, srcColumn))
	dst, badDst := s.readHost(s.cell(cells, dstColumn))
	size, badSize := s.readSize(s.cell(cells, sizeColumn))
	start, badStart := s.readStart(cmp.Or(s.cell(cells, startColumn), "0"))
	class := s.cell(cells, priorityColumn)
	if parts := hostCell.FindStringSubmatch(class); parts != nil && parts[1] == "" {
		class = parts[2]
	}
	priority, badPriority := s.priority(class)
	return s.add(line, Flow{Src: src, Dst: dst, Size: size, Start: start, Priority: priority}, badSrc, badDst, badSize, badStart, badPriority)
}

func (s *sheet) readHost(cell string) (uint32, error) {
	switch parts := hostCell.FindStringSubmatch(cell); {
	case parts == nil:
		return 0, fmt.Errorf("%.40q is not a host; write h3 or 3, or start a note with #", cell)
	case parts[1] == "":
		return s.node(parts[2])
	default:
		return s.host(parts[2])
	}
}

// cutUnit parts "1,5 MB" into its number and its unit.
func cutUnit(cell string) (number, unit string) {
	number = strings.TrimRightFunc(cell, unicode.IsLetter)
	if !table.StartsAsNumber(number) {
		return cell, ""
	}
	return strings.TrimSpace(number), cell[len(number):]
}

// fraction reads a number that may have decimals. Between commas, a point is
// the decimal mark unless another cell shows otherwise.
func (s *sheet) fraction(text string) (float64, error) {
	if s.mark == 0 && s.separator == ',' && !strings.Contains(text, ",") {
		return table.Number(text, table.Point)
	}
	return table.Number(text, s.mark)
}

func (s *sheet) readSize(cell string) (size units.Bytes, err error) {
	number, word := cutUnit(cell)
	unit := s.sizeUnit
	if word != "" {
		if unit, err = sizeUnit(word); err != nil {
			return 0, fmt.Errorf("in the size %.40q, %w", cell, err)
		}
	}
	value, err := s.fraction(number)
	if unit == 1 {
		value, err = table.Number(number, s.mark)
	}
	if err != nil {
		return 0, fmt.Errorf("the size %w", err)
	}
	return toSize(value * float64(unit))
}

func (s *sheet) readStart(cell string) (start units.Time, err error) {
	number, word := cutUnit(cell)
	unit := s.startUnit
	if word != "" {
		if unit, err = timeUnit(word); err != nil {
			return 0, fmt.Errorf("in the start %.40q, %w", cell, err)
		}
	}
	value, err := s.fraction(number)
	if err != nil {
		return 0, fmt.Errorf("the start %w", err)
	}
	return toStart(value, unit)
}
