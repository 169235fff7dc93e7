package document

import (
	"bytes"
	"reflect"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"unicode"

	"go.yaml.in/yaml/v3"
)

// Inheritor is a struct that Decode is given with some values already set.
// Encode writes only the keys in which it differs from those.
type Inheritor interface {
	// Inherited returns a struct of the same type.
	Inherited() any
}

// Encode writes a struct as YAML that Decode reads back to the same values.
func Encode(from any) []byte { return EncodeWithComments(from, func(_, _ string) string { return "" }) }

// EncodeWithComments is Encode with a comment after each single value for which comment returns one.
func EncodeWithComments(from any, comment func(path, value string) string) []byte {
	root := encode(reflect.ValueOf(from), reflect.Value{})
	eachScalar(root, "", func(path string, n *yaml.Node) {
		// A text that reads as auto has a tag.
		if n.Value != Auto || n.Tag == "" {
			n.LineComment = comment(path, n.Value)
		}
	})
	return escapeNoBreakSpaces(emitInParts(root))
}

// escapeNoBreakSpaces does what the encoder does not. Parse would make them plain ones.
func escapeNoBreakSpaces(text []byte) []byte {
	return bytes.ReplaceAll(text, []byte("\u00a0"), []byte(`\_`))
}

// entriesAtOnce bounds the memory of the encoder, which keeps over a kilobyte for each value that it has written.
const entriesAtOnce = 200

// emitInParts gives the same text as emit. It writes the long lists at the top level a part at a time.
func emitInParts(root *yaml.Node) (text []byte) {
	isLong := func(n *yaml.Node) bool {
		return n.Kind == yaml.SequenceNode && n.Style == 0 && len(n.Content) > entriesAtOnce
	}
	if !slices.ContainsFunc(root.Content, isLong) {
		return emit(root)
	}
	emitKey := func(key, value *yaml.Node) []byte {
		return emit(&yaml.Node{Kind: yaml.MappingNode, Content: []*yaml.Node{key, value}})
	}
	for pair := range slices.Chunk(root.Content, 2) {
		key, value := pair[0], pair[1]
		if !isLong(value) {
			text = append(text, emitKey(key, value)...)
			continue
		}
		text = append(text, key.Value+":\n"...)
		for entries := range slices.Chunk(value.Content, entriesAtOnce) {
			_, lines, _ := bytes.Cut(emitKey(key, &yaml.Node{Kind: yaml.SequenceNode, Content: entries}), []byte("\n"))
			text = append(text, lines...)
		}
	}
	return text
}

func emit(node *yaml.Node) []byte {
	var out bytes.Buffer
	encoder := yaml.NewEncoder(&out)
	encoder.SetIndent(2)
	if err := encoder.Encode(node); err != nil {
		panic("document: " + err.Error())
	}
	return out.Bytes()
}

// Scalars returns, by path, each single value as Encode writes it.
func Scalars(from any) map[string]string {
	values := map[string]string{}
	eachScalar(encode(reflect.ValueOf(from), reflect.Value{}), "", func(path string, n *yaml.Node) { values[path] = n.Value })
	return values
}

func eachScalar(n *yaml.Node, path string, visit func(path string, n *yaml.Node)) {
	if n.Kind == yaml.ScalarNode {
		visit(strings.TrimPrefix(path, "."), n)
	}
	for i, child := range n.Content {
		if n.Kind == yaml.SequenceNode {
			eachScalar(child, path+"."+strconv.Itoa(i), visit)
		} else if i%2 == 1 {
			eachScalar(child, path+"."+n.Content[i-1].Value, visit)
		}
	}
}

func encode(v, inherited reflect.Value) *yaml.Node {
	switch t := v.Type(); {
	case t.Kind() == reflect.Pointer:
		return encode(v.Elem(), reflect.Value{})
	case isSection(t):
		return encodeSection(v, inherited)
	case t.Kind() == reflect.Slice && !isText(t):
		out := &yaml.Node{Kind: yaml.SequenceNode}
		if element := reflect.Zero(t.Elem()); element.CanInt() || element.CanFloat() {
			out.Style = yaml.FlowStyle
		}
		for i := range v.Len() {
			out.Content = append(out.Content, encode(v.Index(i), reflect.Value{}))
		}
		return out
	case t.Kind() == reflect.String:
		return word(formatScalar(v))
	}
	text := formatScalar(v)
	if oldBoolean.MatchString(text) {
		return word(text)
	}
	return &yaml.Node{Kind: yaml.ScalarNode, Value: text}
}

// oldBoolean matches the words that readers of YAML 1.1, such as PyYAML, take for true or false.
var oldBoolean = regexp.MustCompile(`^(?i:on|off|yes|no)$`)

// word is quoted where YAML would take it for something other than text.
func word(text string) *yaml.Node {
	out := &yaml.Node{Kind: yaml.ScalarNode, Tag: "!!str", Value: text}
	// In double quotes, what is invisible is escaped, and so survives cleanText.
	if text == "<<" || oldBoolean.MatchString(text) || strings.ContainsFunc(text, func(r rune) bool { return !unicode.IsPrint(r) }) {
		out.Style = yaml.DoubleQuotedStyle
	}
	return out
}

func encodeSection(v, inherited reflect.Value) *yaml.Node {
	if inheritor, ok := v.Interface().(Inheritor); ok {
		inherited = reflect.ValueOf(inheritor.Inherited())
	}
	var zeroed []string
	if index := zeroedField(v.Type()); index != nil {
		zeroed = v.FieldByIndex(index).Interface().([]string)
	}
	out, onlyShort := &yaml.Node{Kind: yaml.MappingNode}, false
	for _, f := range fieldsOf(v.Type()) {
		value := f.of(v)
		var before reflect.Value
		if inherited.IsValid() {
			before = f.of(inherited)
			if reflect.DeepEqual(value.Interface(), before.Interface()) {
				continue
			}
		}
		if takesAuto(f.tag) && value.IsZero() {
			out.Content = append(out.Content, word(f.key), &yaml.Node{Kind: yaml.ScalarNode, Value: Auto})
			onlyShort = false
		} else if !isUnset(value, f) || slices.Contains(zeroed, f.key) {
			encoded := encode(value, before)
			if f.flow {
				eachOnOneLine(encoded.Content)
			}
			out.Content = append(out.Content, word(f.key), encoded)
			onlyShort = f.short && len(out.Content) == 2
		}
	}
	if onlyShort {
		return out.Content[1]
	}
	return out
}

func eachOnOneLine(entries []*yaml.Node) {
	for _, entry := range entries {
		if entry.Kind == yaml.MappingNode {
			entry.Style = yaml.FlowStyle
		}
	}
}

// isUnset says that v is zero, and that zero stands for a key left out.
func isUnset(v reflect.Value, f field) bool {
	switch {
	case !v.IsZero():
		return false
	case f.omitEmpty, v.Kind() == reflect.Pointer:
		return true
	case isSection(f.typ), v.Kind() == reflect.Slice && !isText(f.typ):
		return false
	}
	return formatScalar(v) == "" || checkTags(v, f.tag) != nil
}
