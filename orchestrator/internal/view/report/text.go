package report

import (
	"fmt"
	"regexp"

	"github.com/dustin/go-humanize"

	"gselab/switchd/config/spelling"
)

// noFigure stands for a figure that a flow which never completed decides.
const noFigure = "incomplete"

// scaled has a space that does not break, so a number stays with its unit.
func scaled(value float64, units ...string) string {
	return spelling.Scaled(value, 4, "\u00a0", units...)
}

func duration(ns float64) string { return scaled(ns, "ns", "µs", "ms", "s") }
func size(bytes int64) string    { return scaled(float64(bytes), "B", "KB", "MB", "GB", "TB") }
func rate(bps int64) string      { return scaled(float64(bps), "b/s", "kb/s", "Mb/s", "Gb/s", "Tb/s") }
func factor(f float64) string    { return spelling.Rounded(f, 3) + "×" }

var beforeUnit = regexp.MustCompile(`(\d) ([nµm]?s|[kMGT]?b/s|[KMGT]?B)\b`)

// unbroken keeps each number on one line with its unit, in sentences that were written for the terminal.
func unbroken(sentences []string) (all []string) {
	for _, sentence := range sentences {
		all = append(all, beforeUnit.ReplaceAllString(sentence, "$1\u00a0$2"))
	}
	return all
}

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

// abridged keeps a list to most lines, the last of which counts the rest.
func abridged(lines []string, most int) []string {
	if len(lines) <= most {
		return lines
	}
	return append(lines[:most-1:most-1], fmt.Sprintf("and %s more", humanize.Comma(int64(len(lines)-most+1))))
}
