package table

import (
	"fmt"
	"regexp"
	"strconv"
	"strings"
)

// Mark is a set of decimal marks. Only a set of one says how to read 1,234.
type Mark uint8

// The decimal marks.
const (
	Point Mark = 1 << iota
	Comma
)

var (
	withPoint   = numberSyntax(`\.`, `,`)
	withComma   = numberSyntax(`,`, `\.`)
	numberStart = regexp.MustCompile(`^[-+]?[.,]?\d`)

	fromPoint = strings.NewReplacer(",", "", " ", "", "'", "", "_", "")
	fromComma = strings.NewReplacer(",", ".", ".", "", " ", "", "'", "", "_", "")
)

func numberSyntax(decimal, thousands string) *regexp.Regexp {
	whole := `(?:\d+|[1-9]\d{0,2}(?:[ '_` + thousands + `]\d{3})+)`
	return regexp.MustCompile(`^[-+]?(?:` + whole + `(?:` + decimal + `\d+)?|` + decimal + `\d+)(?:[eE][-+]?\d+)?$`)
}

// readings returns the marks with which text is a number.
func readings(text string) Mark {
	if text != "" && strings.Trim(text, "0123456789") == "" {
		return Point | Comma
	}
	var marks Mark
	if withPoint.MatchString(text) {
		marks |= Point
	}
	if withComma.MatchString(text) {
		marks |= Comma
	}
	return marks
}

// IsNumber reports whether text is a number or a percentage, with either decimal mark.
func IsNumber(text string) bool { return readings(strings.TrimSuffix(text, "%")) != 0 }

// StartsAsNumber reports whether text is a number, or may be a mistyped one.
func StartsAsNumber(text string) bool { return numberStart.MatchString(text) }

// MarkOf returns the decimal mark that text proves its file to use, or none.
func MarkOf(text string) Mark {
	if marks := readings(text); marks != Point|Comma {
		return marks
	}
	return 0
}

// MarkOfSmall is MarkOf for a number known to be under a thousand.
func MarkOfSmall(text string) Mark {
	switch {
	case strings.Contains(text, ","):
		return Comma
	case strings.Contains(text, "."):
		return Point
	}
	return 0
}

// Number reads text, which may group its digits in threes. It needs the file's
// decimal mark only where the text can be read in two ways.
func Number(text string, fileMark Mark) (float64, error) {
	mark := readings(text)
	if mark == Point|Comma && strings.ContainsAny(text, ".,") {
		mark = fileMark
		if mark != Point && mark != Comma {
			return 0, fmt.Errorf("%.40q is ambiguous, as its mark may be decimal or separate thousands; write it without that mark", text)
		}
	}
	plain := fromPoint
	if mark == Comma {
		plain = fromComma
	}
	value, err := strconv.ParseFloat(plain.Replace(text), 64)
	if mark == 0 || err != nil {
		return 0, fmt.Errorf("%.40q is not a plain number; write digits only, with no unit", text)
	}
	return value, nil
}
