package report

import (
	"fmt"
	"strconv"
	"strings"

	"github.com/dustin/go-humanize"
)

// noFigure stands for a figure that a flow which never completed decides.
const noFigure = "incomplete"

// significant rounds to some significant digits.
func significant(value float64, digits int) float64 {
	short, _ := strconv.ParseFloat(strconv.FormatFloat(value, 'e', digits-1, 64), 64)
	return short
}

// rounded never uses an exponent.
func rounded(value float64, digits int) string { return humanize.Commaf(significant(value, digits)) }

// scaled picks from units that are each a thousand times the one before.
// The space does not break, so a number stays with its unit.
func scaled(value float64, units ...string) string {
	for len(units) > 1 && value >= 999.95 {
		value, units = value/1000, units[1:]
	}
	return rounded(value, 4) + "\u00a0" + units[0]
}

func duration(ns float64) string { return scaled(ns, "ns", "µs", "ms", "s") }
func size(bytes int64) string    { return scaled(float64(bytes), "B", "KB", "MB", "GB", "TB") }
func rate(bps int64) string      { return scaled(float64(bps), "b/s", "kb/s", "Mb/s", "Gb/s", "Tb/s") }
func factor(f float64) string    { return rounded(f, 3) + "×" }

func optional(value *float64, format func(float64) string) string {
	if value == nil {
		return noFigure
	}
	return format(*value)
}

// between gives "a to b", or one of them if they read the same.
func between[T any](low, high T, format func(T) string) string {
	if a, b := format(low), format(high); a != b {
		return a + " to " + b
	}
	return format(low)
}

// listed gives "a, b and c".
func listed(items []string) string {
	if len(items) < 2 {
		return strings.Join(items, "")
	}
	return strings.Join(items[:len(items)-1], ", ") + " and " + items[len(items)-1]
}

// abridged keeps a list to most lines, the last of which counts the rest.
func abridged(lines []string, most int) []string {
	if len(lines) <= most {
		return lines
	}
	return append(lines[:most-1:most-1], fmt.Sprintf("and %s more", humanize.Comma(int64(len(lines)-most+1))))
}
