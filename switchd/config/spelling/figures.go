package spelling

import (
	"strconv"
	"strings"

	"github.com/dustin/go-humanize"
)

// Significant rounds to some significant digits.
func Significant(value float64, digits int) float64 {
	short, _ := strconv.ParseFloat(strconv.FormatFloat(value, 'e', digits-1, 64), 64)
	return short
}

// Rounded never uses an exponent.
func Rounded(value float64, digits int) string { return humanize.Commaf(Significant(value, digits)) }

// Scaled picks from units that are each a thousand times the one before.
func Scaled(value float64, digits int, space string, units ...string) string {
	for len(units) > 1 && Significant(value, digits) >= 1000 {
		value, units = value/1000, units[1:]
	}
	return Rounded(value, digits) + space + units[0]
}

// Duration gives nanoseconds for a sentence, as in "4.19 ms".
func Duration(ns float64) string { return Scaled(ns, 3, " ", "ns", "µs", "ms", "s") }

// Rate gives bits per second for a sentence.
func Rate(bps float64) string { return Scaled(bps, 3, " ", "b/s", "kb/s", "Mb/s", "Gb/s", "Tb/s") }

// Percent gives a share as a whole percentage.
func Percent(share float64) string { return humanize.Comma(int64(100*share+0.5)) + "%" }

// And gives "a, b and c".
func And(items []string) string {
	if len(items) < 2 {
		return strings.Join(items, "")
	}
	return strings.Join(items[:len(items)-1], ", ") + " and " + items[len(items)-1]
}
