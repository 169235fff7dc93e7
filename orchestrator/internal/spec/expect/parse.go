package expect

import (
	"errors"
	"fmt"
	"math"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"gselab/orchestrator/internal/run/results"
	"gselab/switchd/config/spelling"
	"gselab/switchd/units"
)

// Names are the schemes and groups that an expectation may speak of.
type Names struct{ Schemes, Groups []string }

const (
	maxLength = 500
	example   = "as in gse.drops == 0 or gse.job_time_ns <= 1.1 * roce.job_time_ns"
)

var (
	operatorSigns = regexp.MustCompile(`[<>=!]+`)
	typeset       = strings.NewReplacer("≤", "<=", "≥", ">=", "≠", "!=", "×", "*")
	startsAsName  = regexp.MustCompile(`^[A-Za-z]`)
)

// Parse reads one expectation, or returns all that is wrong with it.
func Parse(text string, names Names) (Expectation, []error) {
	if len(text) > maxLength {
		return Expectation{}, []error{fmt.Errorf("an expectation has at most %d characters; write one comparison, %s", maxLength, example)}
	}
	plain := typeset.Replace(text)
	signs := operatorSigns.FindAllString(plain, -1)
	if len(signs) != 1 {
		return Expectation{}, []error{fmt.Errorf("%s is not one comparison; write one, %s", spelling.Quote(text), example)}
	}
	e, p := Expectation{Text: text, operator: signs[0]}, parser{names: names}
	if operators[e.operator] == nil {
		p.failf("unknown operator %q; use ==, !=, <, <=, > or >=", e.operator)
	}
	left, right, _ := strings.Cut(plain, e.operator)
	texts := [2]string{strings.TrimSpace(left), strings.TrimSpace(right)}
	if isConstant(texts[0]) && isConstant(texts[1]) {
		return Expectation{}, []error{errors.New("neither side has a field; name one, " + example)}
	}
	// A number comes last, because the field opposite decides which units it may have.
	for i, side := range texts {
		if !isConstant(side) {
			e.sides[i] = p.product(side)
		}
	}
	for i, side := range texts {
		if isConstant(side) {
			e.sides[i].factor = p.constant(side, e.sides[1-i].field)
		}
	}
	return e, p.errs
}

var truths = map[string]float64{"true": 1, "false": 0}

func isConstant(text string) bool {
	_, isTruth := truths[strings.ToLower(text)]
	return isTruth || !strings.Contains(text, "*") && !startsAsName.MatchString(text)
}

type parser struct {
	names Names
	errs  []error
}

func (p *parser) failf(format string, args ...any) {
	p.errs = append(p.errs, fmt.Errorf(format, args...))
}

func parseNumber(text string) (float64, bool) {
	value, err := strconv.ParseFloat(text, 64)
	return value, err == nil && !math.IsInf(value, 0) && !math.IsNaN(value)
}

// constant reads a number in the unit of field, or a time or size for a field that is one.
func (p *parser) constant(text, field string) float64 {
	if value, ok := truths[strings.ToLower(text)]; ok {
		return value
	}
	if value, ok := parseNumber(text); ok {
		return value
	}
	switch {
	case strings.HasSuffix(field, "_ns"), strings.HasPrefix(field, results.ExposedByKind):
		time, err := units.ParseTime(text)
		if err != nil {
			p.failf("%w", err)
		}
		return time.Nanoseconds()
	case strings.HasSuffix(field, "_bytes"), strings.HasPrefix(field, results.BytesByKind):
		size, err := units.ParseBytes(text)
		if err != nil {
			p.failf("%w", err)
		}
		return float64(size)
	case field != "":
		p.failf("%s is not a number; compare %s with one that has no unit", spelling.Quote(text), field)
	}
	return 0
}

// product reads FIELD, NUMBER * FIELD or FIELD * NUMBER.
func (p *parser) product(text string) term {
	first, second, multiplied := strings.Cut(text, "*")
	if !multiplied {
		return p.field(text, 1)
	}
	first, second = strings.TrimSpace(first), strings.TrimSpace(second)
	if factor, ok := parseNumber(first); ok {
		return p.field(second, factor)
	}
	if factor, ok := parseNumber(second); ok {
		return p.field(first, factor)
	}
	p.failf("%s is not a multiple of a field; write a number and a field, as in 2 * roce.drops", spelling.Quote(text))
	return term{}
}

func (p *parser) field(text string, factor float64) term {
	parts := joinKind(strings.Split(text, "."))
	table := p.tableOf(parts)
	if len(parts) < 2 || len(parts) > 3 && table == "" || strings.ContainsAny(text, " +/*()") {
		p.failf("%s is not a field; write SCHEME.FIELD, SCHEME.GROUP.FIELD or SCHEME.counters.KEY, %s", spelling.Quote(text), example)
		return term{}
	}
	t := term{factor: factor, scheme: p.choose("scheme", parts[0], p.names.Schemes)}
	if table != "" {
		t.table, t.field = table, p.choose("key of "+table, strings.Join(parts[2:], "."), tables[table].keys())
		return t
	}
	field := parts[len(parts)-1]
	own, other, remedy := schemeFields, groupFields, "a group; write SCHEME.GROUP."
	if len(parts) == 3 {
		t.group = p.choose("group", parts[1], p.names.Groups)
		own, other, remedy = groupFields, schemeFields, "a whole scheme; write SCHEME."
	}
	if folded := spelling.Fold(field); !slices.Contains(own, folded) && slices.Contains(other, folded) {
		p.failf("%s is a field of %s%[1]s", field, remedy)
		return t
	}
	t.field = p.choose("field", field, own)
	return t
}

// joinKind makes one part of a field such as bytes_by_kind.tp.
func joinKind(parts []string) []string {
	if len(parts) < 3 {
		return parts
	}
	last := len(parts) - 2
	field := parts[last] + "." + parts[last+1]
	_, isByKind := spelling.Match(parts[last], []string{results.ExposedByKind, results.BytesByKind})
	if _, isField := spelling.Match(field, stepFields); isField || isByKind && len(parts) > 3 {
		return append(parts[:last], field)
	}
	return parts
}

// tableOf returns the table that a path leads into, or "". A group of the same name keeps its fields.
func (p *parser) tableOf(parts []string) string {
	if len(parts) < 2 {
		return ""
	}
	table := spelling.Fold(parts[1])
	_, isTable := tables[table]
	_, isGroup := spelling.Match(table, p.names.Groups)
	if !isTable || isGroup && len(parts) == 3 && slices.Contains(groupFields, spelling.Fold(parts[2])) {
		return ""
	}
	return table
}

func (p *parser) choose(kind, word string, choices []string) string {
	choice, ok := spelling.Match(word, choices)
	if !ok {
		p.errs = append(p.errs, spelling.Unknown(kind, word, choices))
	}
	return choice
}
