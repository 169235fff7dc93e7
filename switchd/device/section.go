package device

import (
	"fmt"
	"maps"
	"reflect"
	"slices"
)

// The defaults of the registered sections, by key: of those that are fields of Settings, and of the others.
var (
	fieldDefaults = map[string]reflect.Value{}
	addedDefaults = map[string]any{}
)

// Section is a mechanism's part of Settings, and of a lab file.
type Section[T any] struct {
	key string
	// field is its index in Settings, or notAField.
	field int
}

// NewSection registers a section. Call it from a package-level variable; it panics on a mistake.
//
// T has the tags that Settings describes. Its fields are of the types bool, string (with oneof), int, int64 and
// float64, or of those of package units, or are lists of such values or of structs of them.
//
// If Settings has a field with that key and type, the section is that field. Several mechanisms may then
// register it, each with the defaults of its own keys and zero for the rest.
func NewSection[T any](key string, defaults T) *Section[T] {
	field, err := registerSection(key, copyOfSection(reflect.ValueOf(&defaults).Elem()))
	if err != nil {
		panic(fmt.Sprintf("the section of settings %q: %v", key, err))
	}
	return &Section[T]{key, field}
}

func registerSection(key string, defaults reflect.Value) (field int, err error) {
	field, err = fieldFor(reflect.TypeFor[Settings](), "yaml", key, defaults.Type())
	if err != nil {
		return 0, err
	}
	if field != notAField {
		return field, mergeDefaults(key, defaults)
	}
	if err := checkFree(key, AddedSettings{}.Keys()); err != nil {
		return 0, err
	}
	if err := checkSection(defaults); err != nil {
		return 0, err
	}
	addedDefaults[key] = defaults.Interface()
	return notAField, nil
}

// mergeDefaults adds those that are not zero to what others have given for a field of Settings.
func mergeDefaults(key string, defaults reflect.Value) error {
	merged := reflect.New(defaults.Type()).Elem()
	if earlier, ok := fieldDefaults[key]; ok {
		merged.Set(earlier)
	}
	for field, value := range defaults.Fields() {
		if value.IsZero() {
			continue
		}
		name, earlier := field.Tag.Get("yaml"), merged.FieldByIndex(field.Index)
		if !earlier.IsZero() && !reflect.DeepEqual(earlier.Interface(), value.Interface()) {
			return fmt.Errorf("%s has the default %v from another mechanism; leave it zero, and change it in a scheme", name, earlier)
		}
		if err := checkDefault(value, field.Tag); err != nil {
			return fmt.Errorf("%s: %w", name, err)
		}
		earlier.Set(value)
	}
	fieldDefaults[key] = merged
	return nil
}

// Key returns the section's key in a lab file.
func (c *Section[T]) Key() string { return c.key }

// Of returns the section's values. An added section that was never set has its defaults.
// Its lists are shared with the copies of s, and only read: to change one, give Set another.
func (c *Section[T]) Of(s *Settings) T {
	if c.field != notAField {
		return *fieldOf[T](s, c.field)
	}
	return s.Added.Get(c.key).(T)
}

// Set changes the section in s, and in no copy of s.
func (c *Section[T]) Set(s *Settings, v T) {
	if c.field != notAField {
		*fieldOf[T](s, c.field) = copyOfSection(reflect.ValueOf(v)).Interface().(T)
		return
	}
	s.Added.Set(c.key, v)
}

// SectionDefaults gives s every default that has been registered, with lists of its own.
func SectionDefaults(s *Settings) {
	for field, section := range reflect.ValueOf(s).Elem().Fields() {
		defaults, ok := fieldDefaults[field.Tag.Get("yaml")]
		if !ok {
			continue
		}
		for setting, value := range copyOfSection(defaults).Fields() {
			if !value.IsZero() {
				section.FieldByIndex(setting.Index).Set(value)
			}
		}
	}
	for key, defaults := range addedDefaults {
		s.Added.Set(key, defaults)
	}
}

// copyOfSection returns one with lists of its own. No entry of a list holds another.
func copyOfSection(section reflect.Value) reflect.Value {
	copied := reflect.New(section.Type()).Elem()
	copied.Set(section)
	if section.Kind() != reflect.Struct {
		return copied
	}
	for _, value := range copied.Fields() {
		if value.Kind() == reflect.Slice && value.CanSet() {
			value.Set(reflect.AppendSlice(reflect.Zero(value.Type()), value))
		}
	}
	return copied
}

// AddedSettings holds the sections that are not fields of Settings. Its methods are for code
// that handles every section alike; a mechanism uses its Section.
type AddedSettings struct {
	// values is replaced and never changed, so that copies may share it.
	values map[string]any
}

// Keys returns those of all added sections, in alphabetical order.
func (AddedSettings) Keys() []string { return slices.Sorted(maps.Keys(addedDefaults)) }

// Get returns the struct under one of Keys.
func (a AddedSettings) Get(key string) any {
	if value, ok := a.values[key]; ok {
		return value
	}
	return addedDefaults[key]
}

// Set replaces the struct under one of Keys with another of its type.
func (a *AddedSettings) Set(key string, section any) {
	if reflect.TypeOf(section) != reflect.TypeOf(addedDefaults[key]) {
		panic(fmt.Sprintf("no section %q of type %T is registered", key, section))
	}
	values := map[string]any{}
	maps.Copy(values, a.values)
	values[key] = copyOfSection(reflect.ValueOf(section)).Interface()
	a.values = values
}
