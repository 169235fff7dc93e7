package main

import (
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/dustin/go-humanize"
	"github.com/dustin/go-humanize/english"
)

// micros gives nanoseconds as whole microseconds, or with a decimal if there are under twenty.
func micros(ns float64) string {
	if us := ns / 1e3; math.Abs(us) < 20 {
		return strconv.FormatFloat(us, 'f', 1, 64)
	}
	return humanize.Comma(int64(math.Round(ns / 1e3)))
}

func times(ratio float64) string { return fmt.Sprintf("%.2f×", ratio) }

func percent(factor float64) string { return fmt.Sprintf("%.0f%%", 100*(factor-1)) }

func code(name string) string { return "`" + name + "`" }

// and joins words as a sentence does.
func and(words []string) string { return english.WordSeries(words, "and") }

func each[T, U any](items []T, convert func(T) U) (converted []U) {
	for _, item := range items {
		converted = append(converted, convert(item))
	}
	return converted
}

// markdown makes a table, whose heading is the first row.
func markdown(rows [][]string) string {
	lines := each(rows, func(row []string) string { return "| " + strings.Join(row, " | ") + " |" })
	return strings.Join(slices.Insert(lines, 1, "|"+strings.Repeat("---|", len(rows[0]))), "\n")
}

func capital(text string) string { return strings.ToUpper(text[:1]) + text[1:] }
