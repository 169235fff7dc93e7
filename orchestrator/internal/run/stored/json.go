// Package stored reads back the JSON and CSV files that gselab wrote, and refuses those that are damaged.
package stored

import (
	"bytes"
	"encoding/json"
	"fmt"
	"io"
	"maps"
	"reflect"
	"slices"
	"strconv"
	"strings"
	"sync"
)

// ReadJSON decodes a file into value, of which format is the version field. Its errors name the file.
//
// Unlike encoding/json it refuses a null, or a missing key, that writing such a value cannot give.
// Two tags relax that: stored:"nullable" for a list that may be nil, and stored:"optional" for a key
// that older files lack. Unknown keys are passed over.
func ReadJSON(path string, value any, format *int, wanted int) error {
	return readText(path, func(text io.Reader) error {
		data, err := io.ReadAll(text)
		if err != nil {
			return err
		}
		err = json.Unmarshal(data, value)
		if *format > wanted {
			return fmt.Errorf("it has format %d, and this gselab reads format %d; install a newer gselab", *format, wanted)
		}
		if err == nil {
			err = checkValue(json.NewDecoder(bytes.NewReader(data)), reflect.TypeOf(value).Elem(), false)
		}
		if err == nil && *format != wanted {
			err = fmt.Errorf("there is no format %d", *format)
		}
		if err != nil {
			return damage{err}
		}
		return nil
	})
}

// A gap is a value that is null or missing.
type gap struct{ path, how string }

func (g gap) Error() string {
	if g.path == "" {
		return "it is " + g.how
	}
	return fmt.Sprintf("%.200q is %s", g.path[1:], g.how)
}

func within(step string, err error) error {
	if g, ok := err.(gap); ok { //nolint:errorlint // gaps are never wrapped
		return gap{"." + step + g.path, g.how}
	}
	return err
}

// checkValue reads the next value, which is known to decode as t.
func checkValue(d *json.Decoder, t reflect.Type, nullable bool) error {
	if t.Kind() == reflect.Slice && isNumeric(t.Elem()) {
		return checkNumbers(d, nullable)
	}
	token, err := d.Token()
	if t.Kind() == reflect.Pointer {
		t = t.Elem()
	}
	switch {
	case err != nil:
		return err
	case token == nil && !nullable:
		return gap{how: "null"}
	case token == json.Delim('{') && t.Kind() == reflect.Struct:
		err = checkFields(d, t)
	case token == json.Delim('{') || token == json.Delim('['):
		err = checkElements(d, t)
	default:
		return nil
	}
	if err == nil {
		_, err = d.Token()
	}
	return err
}

func isNumeric(t reflect.Type) bool { return reflect.Int <= t.Kind() && t.Kind() <= reflect.Float64 }

// checkNumbers takes a list whole, as such lists are the bulk of the large files.
func checkNumbers(d *json.Decoder, nullable bool) error {
	var list json.RawMessage
	if err := d.Decode(&list); err != nil {
		return err
	}
	if at := bytes.Index(list, []byte("null")); at > 0 {
		return within(strconv.Itoa(bytes.Count(list[:at], []byte(","))), gap{how: "null"})
	} else if at == 0 && !nullable {
		return gap{how: "null"}
	}
	return nil
}

func checkElements(d *json.Decoder, t reflect.Type) error {
	for i := 0; d.More(); i++ {
		step := strconv.Itoa(i)
		if t.Kind() == reflect.Map {
			key, err := d.Token()
			if err != nil {
				return err
			}
			step = fmt.Sprint(key)
		}
		if err := checkValue(d, t.Elem(), t.Elem().Kind() == reflect.Pointer); err != nil {
			return within(step, err)
		}
	}
	return nil
}

func checkFields(d *json.Decoder, t reflect.Type) error {
	unseen := maps.Clone(fieldsOf(t))
	for d.More() {
		token, err := d.Token()
		if err != nil {
			return err
		}
		key := fmt.Sprint(token)
		if f, known := unseen[key]; known {
			err = checkValue(d, f.typ, f.nullable)
		} else {
			err = d.Decode(new(json.RawMessage))
		}
		if err != nil {
			return within(key, err)
		}
		delete(unseen, key)
	}
	for _, key := range slices.Sorted(maps.Keys(unseen)) {
		if !unseen[key].optional {
			return within(key, gap{how: "missing"})
		}
	}
	return nil
}

type field struct {
	typ                reflect.Type
	optional, nullable bool
}

var knownFields sync.Map

// fieldsOf returns a struct's fields by their keys.
func fieldsOf(t reflect.Type) map[string]field {
	if fields, ok := knownFields.Load(t); ok {
		return fields.(map[string]field)
	}
	fields := map[string]field{}
	for _, f := range reflect.VisibleFields(t) {
		key, options, _ := strings.Cut(f.Tag.Get("json"), ",")
		if key == "" || key == "-" {
			continue
		}
		omitted, tag := strings.Contains(options, "omit"), f.Tag.Get("stored")
		fields[key] = field{
			typ: f.Type, optional: omitted || strings.Contains(tag, "optional"),
			nullable: f.Type.Kind() == reflect.Pointer && !omitted || strings.Contains(tag, "nullable"),
		}
	}
	knownFields.Store(t, fields)
	return fields
}
