package document

import (
	"encoding"
	"reflect"
	"slices"
	"strings"
	"sync"
)

// field is a key of a struct, with inlined structs flattened.
type field struct {
	key              string
	index            []int
	typ              reflect.Type
	tag              reflect.StructTag
	omitEmpty, short bool
}

var (
	fieldCache      sync.Map
	textUnmarshaler = reflect.TypeFor[encoding.TextUnmarshaler]()
)

func isText(t reflect.Type) bool { return reflect.PointerTo(t).Implements(textUnmarshaler) }

// isSection says that t is written as a mapping.
func isSection(t reflect.Type) bool { return t.Kind() == reflect.Struct && !isText(t) }

func fieldsOf(t reflect.Type) []field {
	if cached, ok := fieldCache.Load(t); ok {
		return cached.([]field)
	}
	var fields []field
	for i := range t.NumField() {
		f := t.Field(i)
		words := strings.Split(f.Tag.Get("yaml"), ",")
		has := func(option string) bool { return slices.Contains(words[1:], option) }
		switch {
		case has("inline"), has("sections"):
			for _, inner := range fieldsOf(f.Type) {
				if has("inline") || isSection(inner.typ) {
					inner.index = append([]int{i}, inner.index...)
					fields = append(fields, inner)
				}
			}
		case words[0] != "" && words[0] != "-":
			fields = append(fields, field{words[0], []int{i}, f.Type, f.Tag, has("omitempty"), has("short")})
		}
	}
	fieldCache.Store(t, fields)
	return fields
}

func keysOf(fields []field) []string {
	keys := make([]string, len(fields))
	for i, f := range fields {
		keys[i] = f.key
	}
	return keys
}

// zeroedField returns the index of the field of a struct that lists the keys given as zero, or nil.
func zeroedField(t reflect.Type) []int {
	for f := range t.Fields() {
		switch f.Tag.Get("yaml") {
		case ",zeroed":
			return f.Index
		case ",inline":
			if inner := zeroedField(f.Type); inner != nil {
				return slices.Concat(f.Index, inner)
			}
		}
	}
	return nil
}
