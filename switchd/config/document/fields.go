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
	key                    string
	index                  []int
	typ                    reflect.Type
	tag                    reflect.StructTag
	omitEmpty, short, flow bool
	// added says that index leads to the extensible that holds the value.
	added bool
}

// extensible is a field that stands for sections which are registered as the program starts.
type extensible interface {
	Keys() []string
	Get(key string) any
	Set(key string, section any)
}

// of returns the field's value in a struct, to be read.
func (f field) of(section reflect.Value) reflect.Value {
	value := section.FieldByIndex(f.index)
	if f.added {
		return reflect.ValueOf(addressOfCopy(value).(extensible).Get(f.key))
	}
	return value
}

// decode sets the field in a struct from n.
func (f field) decode(n *Node, section reflect.Value) {
	if !f.added {
		n.decode(section.FieldByIndex(f.index), f.tag)
		return
	}
	value := reflect.ValueOf(addressOfCopy(f.of(section))).Elem()
	n.decode(value, f.tag)
	section.FieldByIndex(f.index).Addr().Interface().(extensible).Set(f.key, value.Interface())
}

// addressOfCopy gives a value the methods of its pointer.
func addressOfCopy(v reflect.Value) any {
	address := reflect.New(v.Type())
	address.Elem().Set(v)
	return address.Interface()
}

var (
	fieldCache      sync.Map
	extensibleType  = reflect.TypeFor[extensible]()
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
		case words[0] == "-" && reflect.PointerTo(f.Type).Implements(extensibleType):
			sections := reflect.New(f.Type).Interface().(extensible)
			for _, key := range sections.Keys() {
				fields = append(fields, field{key: key, index: []int{i}, typ: reflect.TypeOf(sections.Get(key)), added: true})
			}
		case has("inline"), has("sections"):
			for _, inner := range fieldsOf(f.Type) {
				if has("inline") || isSection(inner.typ) {
					inner.index = append([]int{i}, inner.index...)
					fields = append(fields, inner)
				}
			}
		case words[0] != "" && words[0] != "-":
			fields = append(fields, field{words[0], []int{i}, f.Type, f.Tag, has("omitempty"), has("short"), has("flow"), false})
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

// isExtensible says that other builds of the program may know more keys of a struct type.
func isExtensible(t reflect.Type) bool {
	for f := range t.Fields() {
		switch f.Tag.Get("yaml") {
		case "-":
			if reflect.PointerTo(f.Type).Implements(extensibleType) {
				return true
			}
		case ",inline", ",sections":
			if isExtensible(f.Type) {
				return true
			}
		}
	}
	return false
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
