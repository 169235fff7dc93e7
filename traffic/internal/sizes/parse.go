package sizes

import (
	"cmp"
	"errors"
	"fmt"
	"math"
	"regexp"
	"slices"
	"strings"

	"gselab/switchd/units"
	"gselab/traffic/internal/table"
)

const rowForm = "each row is a size in bytes and the share of flows up to that size, as in \"10000 0.15\""

// totalTolerance lets a sum of rounded shares pass for the whole.
const totalTolerance = 1e-5

// headingWords is the most that a heading of two or three columns is taken to have.
const headingWords = 6

var missing = regexp.MustCompile(`(?i)^(?:n/?a|nan|null|none|-?inf|\?)$`)

var shareFirst = regexp.MustCompile(`(?i)^(?:cdf|cum|prob|share|frac|perc|%)`)

// otherUnit finds a unit in a heading, as in "size (KB)" but not "1 KB to 30 MB".
var otherUnit = regexp.MustCompile(
	`(?i)(?:^|[^\d\s])\s*(?:^|[\s_(\[/])([kmg]i?b(?:ytes)?|(?:kilo|mega|giga)bytes|bits|packets|pkts)(?:$|[\s_)\]])`)

// File is what a CDF file holds.
type File struct {
	*Distribution
	// Warnings tell where it may mean something else.
	Warnings []string
}

func (f *File) warnf(at table.Row, format string, args ...any) {
	f.Warnings = append(f.Warnings, at.Errorf(format, args...).Error())
}

// Parse reads a CDF file: rows of "size share" or, as ns-2 has them, of
// "size 1 share", where the shares rise to 1 or to 100. Below a mean they are
// steps (steps.go). Unit is the bytes that a size counts, or zero if the user
// gave none. An error or a warning names its line.
func Parse(data []byte, unit units.Bytes) (*File, error) {
	all, err := table.Read(data)
	if err != nil {
		return nil, err
	}
	heading, rows := pointRows(all)
	if len(rows) == 0 {
		return nil, errors.New("the file has no rows of numbers; " + rowForm)
	}
	if named := otherUnit.FindStringSubmatch(heading.String()); named != nil && unit == 0 {
		return nil, heading.Errorf("the heading gives sizes in %s; give the bytes in one as size_unit, or convert them to bytes", named[1])
	}
	above := all[:slices.IndexFunc(all, func(r table.Row) bool { return r.Line == rows[0].Line })]
	mean, rows := cutMean(rows)
	arrangeColumns(heading, rows)
	points, err := readPoints(rows)
	if err != nil {
		return nil, err
	}
	if err := checkShares(rows); err != nil {
		return nil, err
	}
	file := &File{}
	if mean == nil {
		file.warnOfHiddenMean(above, points)
	} else {
		points = steps(points)
		if err := checkMean(*mean, points); err != nil {
			return nil, err
		}
	}
	if file.Distribution, err = inBytes(points, cmp.Or(unit, 1)); err != nil {
		return nil, err
	}
	if unit == 0 {
		file.warnOfPackets(rows[0])
	}
	return file, nil
}

// pointRows returns the points, without the titles above and the notes below,
// and the row before them if it is short enough to be their heading.
func pointRows(rows []table.Row) (heading table.Row, points []table.Row) {
	first := 0
	for first < len(rows) && (!meantAsPoint(rows[first]) || isNumberedTitle(rows[first:])) {
		first++
	}
	if first == len(rows) {
		return heading, nil
	}
	if first > 0 && len(rows[first-1].Cells) <= headingWords {
		heading = rows[first-1]
	}
	for !meantAsPoint(rows[len(rows)-1]) {
		rows = rows[:len(rows)-1]
	}
	return heading, slices.DeleteFunc(rows[first:], func(r table.Row) bool { return r.Comment })
}

// isNumberedTitle tells "Table 1" from a point without a size, by the heading that follows it.
func isNumberedTitle(rows []table.Row) bool {
	return len(rows) > 1 && !table.StartsAsNumber(rows[0].Cells[0]) && !rows[1].Comment && !meantAsPoint(rows[1])
}

// meantAsPoint is also true of a mistyped point, which must not pass for a title.
func meantAsPoint(r table.Row) bool {
	cells := withoutLabels(r.Cells)
	words := 0
	for _, cell := range cells {
		if !table.StartsAsNumber(cell) {
			words++
		}
	}
	return !r.Comment && (words == 0 || words == 1 && (table.IsNumber(cells[0]) || len(cells) > 1 && isShare(cells[len(cells)-1])) || isGap(cells))
}

func isShare(text string) bool {
	text = strings.TrimSuffix(text, "%")
	share, err := table.Number(text, table.MarkOfSmall(text))
	return err == nil && share >= 0 && share <= 100
}

// isGap reports whether the cells are all marks of a missing value, such as NaN or n/a.
func isGap(cells []string) bool {
	return len(cells) > 1 && !slices.ContainsFunc(cells, func(cell string) bool { return !missing.MatchString(cell) })
}

// withoutLabels drops the words that follow two numbers or more.
func withoutLabels(cells []string) []string {
	if i := slices.IndexFunc(cells, func(cell string) bool { return !table.StartsAsNumber(cell) }); i >= 2 {
		return cells[:i]
	}
	return cells
}

// arrangeColumns leaves the size first in each row and the share last. They are
// taken to be the other way round only if the heading and the last row both say so.
func arrangeColumns(heading table.Row, rows []table.Row) {
	last := withoutLabels(rows[len(rows)-1].Cells)
	reversed := shareFirst.MatchString(heading.String()) && isWhole(last[0]) && !isWhole(last[len(last)-1])
	for i := range rows {
		rows[i].Cells = withoutLabels(rows[i].Cells)
		if reversed {
			slices.Reverse(rows[i].Cells)
		}
	}
}

// isWhole reports whether a share is 1 or 100%.
func isWhole(text string) bool {
	text, isPercent := strings.CutSuffix(text, "%")
	share, err := table.Number(text, table.MarkOfSmall(text))
	return err == nil && (math.Abs(share/100-1) <= totalTolerance || !isPercent && math.Abs(share-1) <= totalTolerance)
}

func readPoints(rows []table.Row) ([]point, error) {
	mark := decimalMark(rows)
	points := make([]point, len(rows))
	for i, r := range rows {
		p, err := readPoint(r, mark)
		switch {
		case err != nil && !table.StartsAsNumber(r.Cells[0]):
			return nil, r.Errorf("%v, or if the line is a title or a note, start it with #", err)
		case err != nil:
			return nil, r.Errorf("%v", err)
		case len(r.Cells) != len(rows[0].Cells):
			return nil, r.Errorf("%d columns follow the %d of line %d; %s", len(r.Cells), len(rows[0].Cells), rows[0].Line, rowForm)
		case i > 0 && p.size < points[i-1].size:
			return nil, r.Errorf("the size is below that of line %d; sort the rows by rising size", rows[i-1].Line)
		case i > 0 && p.share < points[i-1].share:
			return nil, r.Errorf("the share is below that of line %d; shares are cumulative, so they never fall", rows[i-1].Line)
		}
		points[i] = p
	}
	return points, nil
}

func readPoint(r table.Row, mark table.Mark) (point, error) {
	if len(r.Cells) != 2 && (len(r.Cells) != 3 || r.Cells[1] != "1") {
		return point{}, fmt.Errorf("%.40q is not a size and a share; %s, and a note starts with #", r, rowForm)
	}
	size, err := table.Number(r.Cells[0], mark)
	if err != nil {
		return point{}, fmt.Errorf("the size %w", err)
	}
	if size < 0 || size > float64(Max) {
		return point{}, fmt.Errorf("the size %g is outside 0 to %dGiB", size, Max/units.GiB)
	}
	text, _ := shareText(r)
	share, err := table.Number(text, table.MarkOfSmall(text))
	if err != nil {
		return point{}, fmt.Errorf("the share %w", err)
	}
	if share < 0 || share > 100*(1+totalTolerance) {
		return point{}, fmt.Errorf("the share %g is outside 0 to 100; %s", share, rowForm)
	}
	return point{size, share}, nil
}

func shareText(r table.Row) (text string, isPercent bool) {
	return strings.CutSuffix(r.Cells[len(r.Cells)-1], "%")
}

// decimalMark returns the mark that the whole file agrees on, if there is one.
func decimalMark(rows []table.Row) table.Mark {
	var mark table.Mark
	for _, r := range rows {
		share, _ := shareText(r)
		mark |= table.MarkOf(r.Cells[0]) | table.MarkOfSmall(share)
	}
	return mark
}

// checkShares makes sure that the shares are on one scale, and reach its end.
func checkShares(rows []table.Row) error {
	last := rows[len(rows)-1]
	_, inPercent := shareText(last)
	for _, r := range rows {
		if text, isPercent := shareText(r); isPercent != inPercent && strings.Trim(text, "0.,") != "" {
			return r.Errorf("of this share and that of line %d, only one has a %% sign; give it to all shares or to none", last.Line)
		}
	}
	if total := last.Cells[len(last.Cells)-1]; !isWhole(total) {
		return last.Errorf("the shares end at %s; they are cumulative, so add the rows up to 1 or 100%%", total)
	}
	return nil
}
