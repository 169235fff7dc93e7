package results

import (
	"bufio"
	"bytes"
	"encoding/json"
	"io"
	"reflect"
	"strconv"
	"strings"
)

// Indents of JSON files.
const (
	readable = "  "
	compact  = ""
)

func writeJSON(path string, value any, indent string) error {
	return writeFile(path, func(w *bufio.Writer) error { return encode(w, value, indent) })
}

func encode(w io.Writer, value any, indent string) error {
	encoder := json.NewEncoder(w)
	encoder.SetIndent("", indent)
	encoder.SetEscapeHTML(false)
	return encoder.Encode(value)
}

// The rest gives the same bytes for the large files, at a fraction of the time and memory.

// separate puts a comma before every item but the first.
func separate(text []byte, item int) []byte {
	if item > 0 {
		return append(text, ',')
	}
	return text
}

func appendString(text []byte, s string) []byte {
	if !strings.ContainsFunc(s, func(r rune) bool { return r < ' ' || r > '~' || r == '"' || r == '\\' }) {
		return append(append(append(text, '"'), s...), '"')
	}
	var quoted bytes.Buffer
	_ = encode(&quoted, s, compact) // every string can be encoded
	return append(text, bytes.TrimSpace(quoted.Bytes())...)
}

func appendInteger(text []byte, value int64) []byte {
	if 0 <= value && value <= 9 {
		return append(text, '0'+byte(value))
	}
	return strconv.AppendInt(text, value, 10)
}

func appendIntegers[T int16 | int64](text []byte, values []T) []byte {
	text = append(text, '[')
	for i, value := range values {
		text = appendInteger(separate(text, i), int64(value))
	}
	return append(text, ']')
}

// writeTables encodes a struct whose bulk is tables of integers. An empty slice is omitted only if it is nil.
// A failed write shows when w is flushed.
func writeTables(w *bufio.Writer, v reflect.Value) error {
	opening := "{"
	for field, value := range v.Fields() {
		key, optional := strings.CutSuffix(field.Tag.Get("json"), ",omitempty")
		if optional && value.IsZero() {
			continue
		}
		_, _ = w.WriteString(opening + `"` + key + `":`)
		opening = ","
		var err error
		switch table := value.Interface().(type) {
		case [][]int16:
			writeTable(w, table)
		case [][]int64:
			writeTable(w, table)
		case PortSeries:
			err = writeTables(w, value)
		default:
			var text []byte
			text, err = json.Marshal(table)
			_, _ = w.Write(text)
		}
		if err != nil {
			return err
		}
	}
	return w.WriteByte('}')
}

func writeTable[T int16 | int64](w *bufio.Writer, rows [][]T) {
	text := []byte{'['}
	for i, row := range rows {
		text = appendIntegers(separate(text, i), row)
		_, _ = w.Write(text)
		text = text[:0]
	}
	_, _ = w.Write(append(text, ']'))
}
