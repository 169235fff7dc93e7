package terminal

import (
	"math"
	"strconv"
	"strings"

	"github.com/dustin/go-humanize"
	"github.com/rivo/uniseg"
)

// missingFigure stands where a flow that did not complete decides the figure.
const missingFigure = "–"

// From longTimeNs on, microseconds have too many digits.
const longTimeNs = 1e8

// timeFigure gives a time with its unit.
func timeFigure(ns *float64) string {
	if ns != nil && *ns >= longTimeNs {
		return figure(ns, 1e-6) + " ms"
	}
	return figure(ns, 1e-3) + " µs"
}

// figure gives a scaled value with at least three significant digits.
func figure(value *float64, scale float64) string {
	if value == nil {
		return missingFigure
	}
	switch v := *value * scale; {
	case v < 10:
		return strconv.FormatFloat(v, 'f', 2, 64)
	case v < 100:
		return strconv.FormatFloat(v, 'f', 1, 64)
	default:
		return humanize.Comma(int64(math.Round(v)))
	}
}

func size(bytes int64) string { return strings.Replace(humanize.Bytes(uint64(bytes)), "kB", "KB", 1) }

func fillLeft(text string, width int) string { return padding(text, width) + text }

func fillRight(text string, width int) string { return text + padding(text, width) }

func padding(text string, width int) string {
	return strings.Repeat(" ", max(0, width-uniseg.StringWidth(text)))
}
