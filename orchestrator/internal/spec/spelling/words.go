package spelling

import (
	"strconv"
	"strings"
	"unicode"

	"github.com/dustin/go-humanize"
)

// Printable keeps a user's text from acting on the terminal.
func Printable(text string) string {
	if strings.ContainsFunc(text, unicode.IsControl) {
		return strconv.Quote(text)
	}
	return text
}

// Count gives a number with its noun: "1 flow", "1,200 flows", "2 switches".
func Count[N int | ~int64 | uint](n N, singular string) string {
	if n == 1 {
		return "1 " + singular
	}
	if strings.HasSuffix(singular, "ch") {
		singular += "e"
	}
	return humanize.Comma(int64(n)) + " " + singular + "s"
}
