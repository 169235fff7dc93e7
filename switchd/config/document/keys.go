package document

import (
	"reflect"
	"slices"
	"strings"
)

// Key describes one key of a file.
type Key struct {
	// Path has dots between its steps, and no step for a list's entries.
	Path string
	Type reflect.Type
	Tag  reflect.StructTag
}

// Keys lists the keys of a struct type at every depth, each section before its own.
func Keys(t reflect.Type) []Key {
	for !isText(t) && (t.Kind() == reflect.Pointer || t.Kind() == reflect.Slice) {
		t = t.Elem()
	}
	if !isSection(t) {
		return nil
	}
	var keys []Key
	for _, f := range fieldsOf(t) {
		keys = append(keys, Key{f.key, f.typ, f.tag})
		for _, inner := range Keys(f.typ) {
			inner.Path = f.key + "." + inner.Path
			keys = append(keys, inner)
		}
	}
	return keys
}

// RepeatedKey returns one that a struct type has twice, as an added section may cause, or "".
func RepeatedKey(t reflect.Type) string {
	keys := keysOf(fieldsOf(t))
	for i, key := range keys {
		if slices.Contains(keys[:i], key) {
			return key
		}
	}
	return ""
}

// ValueAt returns the value of a struct at the Path of one of its Keys that no list lies above.
func ValueAt(section any, path string) reflect.Value {
	value := reflect.ValueOf(section)
	for step := range strings.SplitSeq(path, ".") {
		fields := fieldsOf(value.Type())
		value = fields[slices.Index(keysOf(fields), step)].of(value)
	}
	return value
}

// KeysBelow picks from keys those directly below a path, or for "" the top ones.
func KeysBelow(keys []Key, path string) (below []Key) {
	for _, k := range keys {
		if k.Path == strings.TrimPrefix(path+"."+k.Name(), ".") {
			below = append(below, k)
		}
	}
	return below
}

// Name is the last step of the path.
func (k Key) Name() string { return k.Path[strings.LastIndex(k.Path, ".")+1:] }

// Choices returns the words of the oneof tag.
func (k Key) Choices() []string { return choicesOf(k.Tag) }

func choicesOf(tag reflect.StructTag) []string {
	return strings.Fields(strings.ReplaceAll(tag.Get("oneof"), ",", " "))
}

// Auto is the word for the zero of a key with the auto tag.
const Auto = "auto"

// TakesAuto says that the key may be Auto.
func (k Key) TakesAuto() bool { return takesAuto(k.Tag) }

func takesAuto(tag reflect.StructTag) bool { return tag.Get("auto") == "true" }

// IsList says that the key holds a list.
func (k Key) IsList() bool { return k.Type.Kind() == reflect.Slice && !isText(k.Type) }

// IsShort says that a plain value in place of its section sets this key.
func (k Key) IsShort() bool {
	return slices.Contains(strings.Split(k.Tag.Get("yaml"), ",")[1:], "short")
}

// Value returns the type of the key's value, or of each entry if it is a list.
func (k Key) Value() reflect.Type {
	if k.IsList() || k.Type.Kind() == reflect.Pointer {
		return k.Type.Elem()
	}
	return k.Type
}

// IsText says that the value's type reads its own text.
func (k Key) IsText() bool { return isText(k.Value()) }
