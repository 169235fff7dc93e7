package document

import (
	"cmp"
	"encoding"
	"fmt"
	"math"
	"reflect"
	"strconv"
	"strings"

	"gselab/switchd/config/spelling"
)

// Retag has the single values at and below n held to other tags than their fields'.
func (n *Node) Retag(retag func(reflect.Type, reflect.StructTag) reflect.StructTag) {
	if n == nil {
		return
	}
	n.retag = retag
	for _, child := range n.children {
		child.Retag(retag)
	}
}

func (n *Node) decodeScalar(v reflect.Value, tag reflect.StructTag) {
	text, ok := n.scalarText(v)
	if !ok {
		return
	}
	if n.retag != nil {
		tag = n.retag(v.Type(), tag)
	}
	if takesAuto(tag) && strings.EqualFold(strings.TrimSpace(text), Auto) {
		v.SetZero()
		return
	}
	value, err := parseScalar(v.Type(), text)
	if err == nil {
		err = checkTags(value, tag)
	} else {
		err = adviseByTags(err, text, tag)
	}
	if err != nil {
		n.refuse("%v", err)
		return
	}
	v.Set(value)
}

// adviseByTags adds what the key's tags say of a text that could not be read.
func adviseByTags(err error, text string, tag reflect.StructTag) error {
	if counted := tag.Get("counts"); counted != "" {
		err = fmt.Errorf("%s is not a number of %s; write one such as 0.5, without a unit", spelling.Quote(text), counted)
	}
	if takesAuto(tag) {
		err = fmt.Errorf("%w, or write %s", err, Auto)
	}
	return err
}

// scalarText returns n's text. A type that reads "a,b" may be given [a, b].
func (n *Node) scalarText(v reflect.Value) (string, bool) {
	isNumber := v.CanInt() || v.CanUint() || v.CanFloat()
	switch {
	case n.kind == scalar, n.kind == null && v.Kind() == reflect.String:
		return n.text, true
	case n.kind == null:
		n.refuse("the value is missing; give one or remove the key")
		return "", false
	case n.kind == list && isText(v.Type()) && !isNumber:
		var words []string
		for _, item := range n.children {
			if item.kind == scalar {
				words = append(words, item.text)
			}
		}
		if len(words) == len(n.children) {
			return strings.Join(words, ","), true
		}
	}
	n.refuse("this must be a single value, not a list or keys; put a text with \": \" or brackets in quotes")
	return "", false
}

var booleans = map[string]bool{"true": true, "yes": true, "on": true, "false": false, "no": false, "off": false}

func parseScalar(t reflect.Type, text string) (reflect.Value, error) {
	v := reflect.New(t).Elem()
	text = strings.TrimSpace(text)
	switch {
	case isText(t):
		return v, v.Addr().Interface().(encoding.TextUnmarshaler).UnmarshalText([]byte(text))
	case t.Kind() == reflect.String:
		v.SetString(text)
	case t.Kind() == reflect.Bool:
		value, ok := booleans[strings.ToLower(text)]
		if !ok {
			return v, fmt.Errorf("%s is neither true nor false; write one of those", spelling.Quote(text))
		}
		v.SetBool(value)
	case v.CanFloat():
		value, err := strconv.ParseFloat(text, 64)
		if err != nil || math.IsNaN(value) || math.IsInf(value, 0) {
			return v, fmt.Errorf("%s is not a number; write one such as 0.5, without a unit", spelling.Quote(text))
		}
		v.SetFloat(value)
	case v.CanInt(), v.CanUint():
		return v, setInteger(v, text)
	default:
		panic("document: no way to read a " + t.String())
	}
	return v, nil
}

// setInteger reads decimal digits, so 010 is ten. It takes 1e3 and 8.0 too.
func setInteger(v reflect.Value, text string) error {
	digits := strings.TrimPrefix(strings.ReplaceAll(text, "_", ""), "+")
	value, err := strconv.ParseFloat(digits, 64)
	if err != nil || value != math.Trunc(value) {
		return fmt.Errorf("%s is not a whole number; write one such as 8, without a unit", spelling.Quote(text))
	}
	if math.Abs(value) < 1<<53 {
		digits = strconv.FormatInt(int64(value), 10)
	}
	bits := v.Type().Bits()
	if v.CanUint() {
		n, err := strconv.ParseUint(digits, 10, bits)
		if err != nil {
			return fmt.Errorf("%s is out of range; use 0 to %d", spelling.Quote(text), uint64(math.MaxUint64)>>(64-bits))
		}
		v.SetUint(n)
		return nil
	}
	n, err := strconv.ParseInt(digits, 10, bits)
	if err != nil {
		return fmt.Errorf("%s is out of range; use a smaller number", spelling.Quote(text))
	}
	v.SetInt(n)
	return nil
}

// checkTags holds v to min, max and oneof, and gives a keyword its proper spelling.
func checkTags(v reflect.Value, tag reflect.StructTag) error {
	if choices := choicesOf(tag); len(choices) > 0 && v.Kind() == reflect.String {
		word, ok := spelling.Match(v.String(), choices)
		if !ok {
			word, ok = spelling.Match(asOnOrOff(v.String()), choices)
		}
		if !ok {
			return spelling.Unknown("value", v.String(), choices)
		}
		v.SetString(word)
	}
	if takesAuto(tag) && v.IsZero() {
		return nil
	}
	if least := tag.Get("min"); least != "" && compare(v, least) < 0 {
		return fmt.Errorf("%s is too small; use at least %s", formatScalar(v), least)
	}
	if most := tag.Get("max"); most != "" && compare(v, most) > 0 {
		return fmt.Errorf("%s is too large; use at most %s", formatScalar(v), most)
	}
	return nil
}

// asOnOrOff returns on or off for any word for true or false, as YAML's tools write one for another.
func asOnOrOff(word string) string {
	switch value, ok := booleans[strings.ToLower(word)]; {
	case !ok:
		return word
	case value:
		return "on"
	}
	return "off"
}

func compare(v reflect.Value, bound string) int {
	limit, err := parseScalar(v.Type(), bound)
	switch {
	case err != nil:
		panic(fmt.Sprintf("document: a bound of a %s: %v", v.Type(), err))
	case v.CanInt():
		return cmp.Compare(v.Int(), limit.Int())
	case v.CanUint():
		return cmp.Compare(v.Uint(), limit.Uint())
	}
	return cmp.Compare(v.Float(), limit.Float())
}

func formatScalar(v reflect.Value) string {
	if marshaler, ok := addressOfCopy(v).(encoding.TextMarshaler); ok {
		text, err := marshaler.MarshalText()
		if err != nil {
			panic(fmt.Sprintf("document: no way to write a %s: %v", v.Type(), err))
		}
		return string(text)
	}
	return fmt.Sprint(v.Interface())
}
