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

// Count gives a number with its noun: "1 flow", "1,200 flows", "2 switches", "4 leaves".
func Count[N int | ~int64 | uint](n N, singular string) string {
	if n == 1 {
		return "1 " + singular
	}
	plural := singular + "s"
	if strings.HasSuffix(singular, "ch") {
		plural = singular + "es"
	} else if singular == "leaf" {
		plural = "leaves"
	}
	return humanize.Comma(int64(n)) + " " + plural
}
