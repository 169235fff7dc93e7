package device

import (
	"encoding"
	"errors"
	"fmt"
	"math"
	"reflect"
	"slices"
	"strconv"
	"strings"

	"gselab/switchd/units"
)

// numberTypes are those that a lab file reads, and writes back the same.
var numberTypes = []reflect.Type{
	reflect.TypeFor[int](), reflect.TypeFor[int64](), reflect.TypeFor[float64](),
	reflect.TypeFor[units.Time](), reflect.TypeFor[units.Bytes](), reflect.TypeFor[units.Rate](), reflect.TypeFor[units.Fraction](),
}

// checkSection checks the declaration of an added section, and its defaults.
func checkSection(defaults reflect.Value) error {
	return checkFields(defaults.Type(), "yaml", func(field reflect.StructField) error {
		if err := checkSetting(field); err != nil {
			return err
		}
		return checkDefault(defaults.FieldByIndex(field.Index), field.Tag)
	})
}

func checkSetting(field reflect.StructField) error {
	if field.Type.Kind() != reflect.Slice {
		return checkSingle(field)
	}
	if field.Tag.Get("auto") != "" {
		return errors.New("a list cannot be auto; remove the tag, and let the empty list stand for it")
	}
	field.Type = field.Type.Elem()
	if field.Type.Kind() == reflect.Struct && field.Type.NumField() > 0 {
		return checkFields(field.Type, "yaml", checkSingle)
	}
	return checkSingle(field)
}

// checkSingle checks that a single value's tags suit its type.
func checkSingle(field reflect.StructField) error {
	isNumber, isText := slices.Contains(numberTypes, field.Type), field.Type == reflect.TypeFor[string]()
	switch tag := field.Tag; {
	case !isNumber && !isText && field.Type != reflect.TypeFor[bool]():
		return fmt.Errorf("a lab file cannot hold a %v here; use bool, string, int, int64, float64, "+
			"or Time, Bytes, Rate or Fraction of package units", field.Type)
	case isText != (len(choicesOf(tag)) > 0):
		return errors.New(`every string, and nothing else, has choices; list them in a tag such as oneof:"slow fast"`)
	case !isNumber && tag.Get("min")+tag.Get("max")+tag.Get("auto") != "":
		return errors.New("only a number has the tags min, max and auto; remove them")
	}
	if _, _, err := boundsOf(field.Type, field.Tag); err != nil {
		return err
	}
	return checkFlag(field.Tag, "auto")
}

func choicesOf(tag reflect.StructTag) []string {
	return strings.Fields(strings.ReplaceAll(tag.Get("oneof"), ",", " "))
}

// checkDefault holds a value to tags that have passed checkSetting.
func checkDefault(value reflect.Value, tag reflect.StructTag) error {
	var errs []error
	switch value.Kind() {
	case reflect.Slice:
		for _, entry := range value.Seq2() {
			errs = append(errs, checkDefault(entry, tag))
		}
	case reflect.Struct:
		for field, inner := range value.Fields() {
			errs = append(errs, checkDefault(inner, field.Tag))
		}
	case reflect.String:
		if choices := choicesOf(tag); !slices.Contains(choices, value.String()) {
			return fmt.Errorf("its default %q is not among its choices; use one of %s", value, strings.Join(choices, ", "))
		}
	case reflect.Bool:
	default:
		least, most, _ := boundsOf(value.Type(), tag)
		within := least <= asFloat(value) && asFloat(value) <= most
		if automatic := value.IsZero() && tag.Get("auto") != ""; !within && !automatic {
			return fmt.Errorf("its default %v is outside min:%q max:%q; change the default or the bounds, or for a zero add auto:\"true\"",
				value, tag.Get("min"), tag.Get("max"))
		}
	}
	return errors.Join(errs...)
}

func boundsOf(t reflect.Type, tag reflect.StructTag) (least, most float64, err error) {
	bounds := [2]float64{-math.MaxFloat64, math.MaxFloat64}
	if t.PkgPath() != "" {
		bounds[0] = 0 // a quantity is never negative
	}
	for i, name := range []string{"min", "max"} {
		text := tag.Get(name)
		if text == "" {
			continue
		}
		if bounds[i], err = parseBound(t, text); err != nil {
			return 0, 0, fmt.Errorf("its %s is no %v (%w); write it as a lab file would", name, t, err)
		}
	}
	return bounds[0], bounds[1], nil
}

func parseBound(t reflect.Type, text string) (float64, error) {
	value := reflect.New(t)
	if quantity, ok := value.Interface().(encoding.TextUnmarshaler); ok {
		err := quantity.UnmarshalText([]byte(text))
		return asFloat(value.Elem()), err
	}
	if value.Elem().CanInt() {
		bound, err := strconv.ParseInt(text, 10, t.Bits())
		return float64(bound), err
	}
	bound, err := strconv.ParseFloat(text, 64)
	if math.IsInf(bound, 0) || math.IsNaN(bound) {
		return 0, errors.New("it is not finite")
	}
	return bound, err
}

func asFloat(number reflect.Value) float64 { return number.Convert(reflect.TypeFor[float64]()).Float() }
