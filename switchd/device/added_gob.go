package device

import (
	"bytes"
	"encoding/gob"
	"fmt"
	"reflect"
	"strings"
)

// sentPart is an added section or group on its way to another program.
type sentPart struct {
	Key string
	// Shape is there because gob passes over the fields that one side lacks.
	Shape string
	Value []byte
}

// GobEncode implements gob.GobEncoder. It sends every section, set or not.
func (a AddedSettings) GobEncode() ([]byte, error) { return encodeParts(a.Keys(), a.Get) }

// GobDecode implements gob.GobDecoder. It refuses a section that this program lacks, or declares otherwise.
func (a *AddedSettings) GobDecode(data []byte) error {
	*a = AddedSettings{}
	typeOf := func(key string) reflect.Type { return reflect.TypeOf(addedDefaults[key]) }
	return decodeParts(data, "settings", typeOf, func(key string, section reflect.Value) { a.Set(key, section.Interface()) })
}

// GobEncode implements gob.GobEncoder.
func (a AddedCounters) GobEncode() ([]byte, error) { return encodeParts(a.Keys(), a.Find) }

// GobDecode implements gob.GobDecoder. It refuses a group that this program lacks, or declares otherwise.
func (a *AddedCounters) GobDecode(data []byte) error {
	*a = AddedCounters{}
	typeOf := func(key string) reflect.Type { return addedGroups[key].typ }
	return decodeParts(data, "counters", typeOf, func(key string, group reflect.Value) { reflect.ValueOf(a.Make(key)).Elem().Set(group) })
}

func encodeParts(keys []string, find func(key string) any) ([]byte, error) {
	var parts []sentPart
	for _, key := range keys {
		part := find(key)
		if part == nil {
			continue
		}
		value, err := encodeGob(part)
		if err != nil {
			return nil, err
		}
		parts = append(parts, sentPart{key, shapeOf(reflect.Indirect(reflect.ValueOf(part)).Type()), value})
	}
	if parts == nil {
		return nil, nil
	}
	return encodeGob(parts)
}

func encodeGob(value any) ([]byte, error) {
	var data bytes.Buffer
	err := gob.NewEncoder(&data).Encode(value)
	return data.Bytes(), err
}

func decodeParts(data []byte, what string, typeOf func(key string) reflect.Type, keep func(key string, part reflect.Value)) error {
	const remedy = "the programs were built from different sources; build them together"
	if len(data) == 0 {
		return nil
	}
	var parts []sentPart
	if err := gob.NewDecoder(bytes.NewReader(data)).Decode(&parts); err != nil {
		return err
	}
	for _, part := range parts {
		t := typeOf(part.Key)
		if t == nil {
			return fmt.Errorf("the %s %q were sent to a program that lacks their mechanism: %s", what, part.Key, remedy)
		}
		if shape := shapeOf(t); shape != part.Shape {
			return fmt.Errorf("the %s %q were sent as %s to a program that has %s: %s", what, part.Key, part.Shape, shape, remedy)
		}
		value := reflect.New(t)
		if err := gob.NewDecoder(bytes.NewReader(part.Value)).DecodeValue(value); err != nil {
			return err
		}
		keep(part.Key, value.Elem())
	}
	return nil
}

func shapeOf(t reflect.Type) string {
	switch t.Kind() {
	case reflect.Slice:
		return "[]" + shapeOf(t.Elem())
	case reflect.Struct:
		var fields []string
		for field := range t.Fields() {
			fields = append(fields, field.Name+" "+shapeOf(field.Type))
		}
		return "{" + strings.Join(fields, "; ") + "}"
	}
	return t.String()
}
