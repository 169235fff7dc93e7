package device

import (
	"errors"
	"fmt"
	"reflect"
	"slices"
	"strings"
)

// notAField is the index of a section or a group that Settings or Counters keeps under Added.
const notAField = -1

// fieldFor returns the index of the field of whole that has the key in a tag, or notAField.
func fieldFor(whole reflect.Type, tag, key string, part reflect.Type) (int, error) {
	if err := checkName(key); err != nil {
		return 0, err
	}
	if part.Kind() != reflect.Struct || part.NumField() == 0 {
		return 0, fmt.Errorf("%v is not a struct with fields; declare one with a field for each value", part)
	}
	for field := range whole.Fields() {
		switch name := field.Tag.Get(tag); {
		case name == key && field.Type == part:
			return field.Index[0], nil
		case name == key:
			return 0, fmt.Errorf("the key is taken by %v.%s; choose another", whole, field.Name)
		}
	}
	return notAField, nil
}

// fieldOf returns the address of a field of *whole.
func fieldOf[T any](whole any, index int) *T {
	return reflect.ValueOf(whole).Elem().Field(index).Addr().Interface().(*T)
}

// checkName accepts what can stand in a lab file, in a dotted path and in a metric's name.
func checkName(name string) error {
	for i, word := range strings.Split(name, "_") {
		plain := word != "" && strings.Trim(word, "abcdefghijklmnopqrstuvwxyz0123456789") == ""
		if !plain || i == 0 && word[0] <= '9' {
			return fmt.Errorf("%q is not a plain name; use lower-case words joined by underscores, such as min_rate", name)
		}
	}
	return nil
}

func checkFree(name string, taken []string) error {
	if slices.Contains(taken, name) {
		return fmt.Errorf("the name %s is taken; choose another", name)
	}
	return nil
}

// checkFields checks that each field of a struct has a name of its own in a tag, and help, and passes check.
func checkFields(t reflect.Type, tag string, check func(field reflect.StructField) error) error {
	var names []string
	for field := range t.Fields() {
		err := checkDeclared(field, tag, names)
		if err == nil {
			err = check(field)
		}
		if err != nil {
			return fmt.Errorf("field %s: %w", field.Name, err)
		}
		names = append(names, field.Tag.Get(tag))
	}
	return nil
}

func checkDeclared(field reflect.StructField, tag string, taken []string) error {
	name := field.Tag.Get(tag)
	switch {
	case !field.IsExported():
		return errors.New("it is not exported; begin its name with a capital, or keep it elsewhere")
	case name == "":
		return fmt.Errorf(`it has no %s tag; name it with one, such as %[1]s:"min_rate"`, tag)
	case field.Tag.Get("help") == "":
		return errors.New(`it has no help tag; describe it with one, such as help:"Lowest rate of a queue pair."`)
	}
	if err := checkName(name); err != nil {
		return err
	}
	return checkFree(name, taken)
}

// checkFlag checks a tag that is true or absent.
func checkFlag(tag reflect.StructTag, name string) error {
	if value, given := tag.Lookup(name); given && value != "true" {
		return fmt.Errorf(`its %s tag is %q; write %[1]s:"true", or leave it out`, name, value)
	}
	return nil
}
