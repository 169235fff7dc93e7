package schema

import (
	"maps"
	"reflect"
	"strconv"
	"strings"

	"gselab/orchestrator/internal/spec/lab"
	"gselab/switchd/config/document"
	"gselab/switchd/units"
)

// The patterns take all that package units does, and catch a unit that is missing or of another kind.
const (
	number = `\+?(\d[\d_]*\.?\d*|\.\d+)([eE][+-]?\d+)?\s*`
	prefix = `([kmgtKMGT][iI]?)?`
	zero   = `|0+\.?0*`
)

var quantities = map[reflect.Type]rule{
	reflect.TypeFor[units.Time]():     withUnit(`(([pnumPNUMµμ]?[sS])([eE][cC])?|[mM][iI][nN])|[nN]ever`),
	reflect.TypeFor[units.Rate]():     withUnit(`([kmgtKMGT][iI]?|` + prefix + `[bB]([eE]|[pP][sS]|([iI][tT][sS]?)?(/[sS])?))`),
	reflect.TypeFor[units.Fraction](): withUnit(`%`),
	reflect.TypeFor[units.Bytes]():    {"type": []string{"string", "integer"}, "pattern": `^` + number + `([kmgtKMGT][iI]|` + prefix + `[bB]([yY][tT][eE][sS]?)?)?$`},
}

// withUnit is a quantity of which only zero may be a bare number.
func withUnit(unit string) rule {
	return rule{"type": []string{"string", "number"}, "minimum": 0, "maximum": 0, "pattern": `^(` + number + unit + zero + `)$`}
}

// value is the rule for a key that has no keys of its own.
func value(key document.Key) rule {
	if choices := lab.Choices(key); len(choices) > 0 {
		return rule{"enum": choices}
	}
	t := key.Value()
	r := maps.Clone(quantities[t])
	switch v := reflect.Zero(t); {
	case t == reflect.TypeFor[units.Bytes]():
		return bounded(r, key, units.ParseBytes)
	case r != nil:
		return r
	case t == reflect.TypeFor[document.Raw]():
		return rule{}
	case key.IsText():
		return rule{"type": []string{"string", "number", "array"}}
	case t.Kind() == reflect.Bool:
		return rule{"type": "boolean"}
	case v.CanFloat():
		return bounded(rule{"type": "number"}, key, parseFloat)
	case v.CanInt():
		return bounded(rule{"type": "integer"}, key, parseFloat)
	case v.CanUint():
		return bounded(rule{"type": "integer", "minimum": 0}, key, parseFloat)
	}
	// To the reader, 7 and true are texts too.
	return rule{"type": []string{"string", "number", "boolean"}}
}

func parseFloat(text string) (float64, error) { return strconv.ParseFloat(text, 64) }

func bounded[T units.Bytes | float64](r rule, key document.Key, parse func(string) (T, error)) rule {
	for tag, keyword := range map[string]string{"min": "minimum", "max": "maximum"} {
		if text := key.Tag.Get(tag); text != "" {
			bound, err := parse(text)
			if err != nil {
				panic("schema: a bound of " + key.Path + ": " + err.Error())
			}
			r[keyword] = float64(bound)
		}
	}
	return r
}

func describe(key document.Key) string {
	text := key.Tag.Get("help")
	if least, most := key.Tag.Get("min"), key.Tag.Get("max"); least != "" && most != "" {
		text += " From " + least + " to " + most + "."
	}
	return strings.TrimSpace(text)
}
