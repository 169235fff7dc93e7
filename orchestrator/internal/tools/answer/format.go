package main

import (
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"
	"unicode"
)

// decimals is how many a value needs for three digits, and at most two.
func decimals(value float64) int {
	if value == 0 {
		return 0
	}
	return min(max(2-int(math.Floor(math.Log10(value))), 0), 2)
}

// number groups thousands with commas.
func number(value float64, decimals int) string {
	whole, fraction, _ := strings.Cut(strconv.FormatFloat(value, 'f', decimals, 64), ".")
	for i := len(whole) - 3; i > 0; i -= 3 {
		whole = whole[:i] + "," + whole[i:]
	}
	return strings.TrimSuffix(whole+"."+fraction, ".")
}

func percent(factor float64) string { return fmt.Sprintf("%.0f%%", 100*(factor-1)) }

func code(name string) string { return "`" + name + "`" }

// and joins words as a sentence does.
func and(words []string) string {
	if last := len(words) - 1; last > 0 {
		return strings.Join(words[:last], ", ") + " and " + words[last]
	}
	return strings.Join(words, "")
}

// span says "2", or "2 to 4".
func span(values []int) string {
	if least, most := slices.Min(values), slices.Max(values); least < most {
		return fmt.Sprint(least, " to ", most)
	}
	return fmt.Sprint(values[0])
}

// inSentence is a title without its capital.
func inSentence(title string) string {
	letters := []rune(title)
	letters[0] = unicode.ToLower(letters[0])
	return string(letters)
}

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
