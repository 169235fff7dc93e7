package sensitivity

import (
	"errors"
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"

	"gselab/switchd/config/spelling"
	"gselab/switchd/units"
)

// A unit reads and writes one kind of number.
type unit struct {
	parse  func(string) (float64, error)
	format func(float64) string
}

func unitOf[T units.Time | units.Bytes | units.Rate](parse func(string) (T, error)) *unit {
	return &unit{
		func(text string) (float64, error) { quantity, err := parse(text); return float64(quantity), err },
		func(number float64) string { return fmt.Sprint(T(math.Round(number))) },
	}
}

func parseNumber(text string) (float64, error) {
	number, err := strconv.ParseFloat(text, 64)
	if err != nil || math.IsNaN(number) || math.IsInf(number, 0) {
		return 0, errors.New("not a number")
	}
	return number, nil
}

func formatNumber(number float64) string { return strconv.FormatFloat(number, 'f', -1, 64) }

var (
	plainUnit  = &unit{parseNumber, formatNumber}
	wholeUnit  = &unit{parseNumber, func(number float64) string { return formatNumber(math.Round(number)) }}
	factorUnit = &unit{
		func(text string) (float64, error) {
			if number, isFactor := strings.CutSuffix(text, "x"); isFactor {
				return parseNumber(number)
			}
			return 0, errors.New("not a factor")
		},
		func(number float64) string { return formatNumber(number) + "x" },
	}
	shareUnit = &unit{
		func(text string) (float64, error) {
			share, err := units.ParseFraction(text)
			return float64(share), err
		},
		func(number float64) string { return units.Fraction(number).String() },
	}
	timeUnit, bytesUnit, rateUnit = unitOf(units.ParseTime), unitOf(units.ParseBytes), unitOf(units.ParseRate)
)

// firstUnit returns the first of the units that reads all the texts, or nil.
func firstUnit(candidates []*unit, texts ...string) *unit {
	for _, u := range candidates {
		if !slices.ContainsFunc(texts, func(text string) bool { _, err := u.parse(text); return err != nil }) {
			return u
		}
	}
	return nil
}

// A value is one of a span. Its number is that of a range or a factor, and otherwise its place in the list.
type value struct {
	text     string
	number   float64
	isFactor bool
}

// A span is a range between its two values, or else a list of them.
type span struct {
	values []value
	// unit is nil for a list.
	unit *unit
}

// parseSpan reads one range in one of the units, or a list.
func parseSpan(entries []string, candidates []*unit) (span, error) {
	isRange := func(entry string) bool { return strings.Contains(entry, "..") }
	switch {
	case len(entries) == 1 && isRange(entries[0]):
		return parseRange(entries[0], candidates)
	case len(entries) < 2 || slices.ContainsFunc(entries, isRange) || slices.Contains(entries, ""):
		return span{}, errors.New("give one range, as in 10us..200us or 0.5x..2x, or list several values; one alone belongs under set")
	}
	var s span
	for i, entry := range entries {
		v := value{text: entry, number: float64(i)}
		if factor, err := factorUnit.parse(entry); err == nil {
			v.number, v.isFactor = factor, true
		}
		switch {
		case slices.Contains(entries[:i], entry):
			return span{}, fmt.Errorf("%s is listed twice; keep one", spelling.Quote(entry))
		case i > 0 && v.isFactor != s.isFactor():
			return span{}, errors.New("the list mixes factors and values; give only one kind, with 1x for the lab's own value")
		}
		s.values = append(s.values, v)
	}
	return s, s.checkFactors()
}

func parseRange(entry string, candidates []*unit) (span, error) {
	low, high, _ := strings.Cut(entry, "..")
	low, high = strings.TrimSpace(low), strings.TrimSpace(high)
	if len(candidates) == 0 {
		return span{}, errors.New("only numbers have ranges; list the values, as in [a, b]")
	}
	s := span{unit: firstUnit(append([]*unit{factorUnit}, candidates...), low, high)}
	if s.unit == nil {
		return span{}, fmt.Errorf("the ends of %s must both be in the key's unit, or be factors as in 0.5x..2x", spelling.Quote(entry))
	}
	for _, text := range []string{low, high} {
		number, _ := s.unit.parse(text)
		s.values = append(s.values, value{text, number, s.unit == factorUnit})
	}
	if s.values[0].number >= s.values[1].number {
		return span{}, fmt.Errorf("the range %s does not rise; put the lower end first", spelling.Quote(entry))
	}
	return s, s.checkFactors()
}

// checkFactors refuses zero, which for many settings stands for auto.
func (s span) checkFactors() error {
	const least, most = 0.001, 1000
	if slices.ContainsFunc(s.values, func(v value) bool { return v.isFactor && (v.number < least || v.number > most) }) {
		return fmt.Errorf("a factor must be from %vx to %vx; for more, give values", least, most)
	}
	return nil
}

func (s span) isRange() bool  { return s.unit != nil }
func (s span) isFactor() bool { return s.values[0].isFactor }

// ends returns both ends of a range, or all of a list.
func (s span) ends() []value { return s.values }

func (s span) String() string {
	var texts []string
	for _, v := range s.values {
		texts = append(texts, v.text)
	}
	if s.isRange() {
		return strings.Join(texts, "..")
	}
	return strings.Join(texts, ", ")
}

// at returns the value at a share of the span, from 0 up to 1.
func (s span) at(share float64) value {
	if !s.isRange() {
		return s.values[min(int(share*float64(len(s.values))), len(s.values)-1)]
	}
	return s.between(s.values[0], s.values[1], share)
}

// between goes a share of the way from one value of a range to another: by equal ratios, or from zero by equal steps.
func (s span) between(a, b value, share float64) value {
	number := a.number + (b.number-a.number)*share
	low, high := s.values[0].number, s.values[1].number
	if low > 0 {
		number = a.number * math.Pow(b.number/a.number, share)
	}
	// Two digits are as many as a reader wants to copy, but a narrow range needs more.
	digits := 2 + int(math.Log10(max(math.Abs(low), math.Abs(high))/(high-low))+0.7)
	number, _ = s.unit.parse(s.unit.format(spelling.Significant(number, digits)))
	return s.valueOf(min(max(number, min(a.number, b.number)), max(a.number, b.number)))
}

func (s span) valueOf(number float64) value {
	return value{s.unit.format(number), number, s.isFactor()}
}
