package schema

import (
	"reflect"
	"strings"

	"gselab/orchestrator/internal/spec/lab"
	"gselab/switchd/config/document"
	"gselab/traffic"
)

// Field is a key of a lab file, as a form shows it.
type Field struct {
	// Path has no step for a list's entries.
	Path string `json:"path"`
	// Type is section, list (of sections), boolean, number or text. A list of plain values is a text.
	Type    string   `json:"type"`
	Help    string   `json:"help,omitempty"`
	Choices []string `json:"choices,omitempty"`
	// Short says that a plain value in place of its section sets this key.
	Short bool `json:"short,omitempty"`
	// Variants says, for traffic.pattern and faults.kind, which other keys each choice has.
	Variants map[string]Variant `json:"variants,omitempty"`
}

// Variant has the keys of one pattern of traffic, or one kind of fault.
type Variant struct {
	Needs []string `json:"needs,omitempty"`
	Takes []string `json:"takes,omitempty"`
	// Examples has a value for some of them.
	Examples map[string]string `json:"examples,omitempty"`
}

// Fields lists the keys of a lab file, each section before its own.
// A scheme's sections are left out, since they are those of the top level.
func Fields() (fields []Field) {
	for _, key := range lab.Keys() {
		field := Field{Path: key.Path, Type: fieldType(key), Help: describe(key), Choices: lab.Choices(key)}
		field.Short, field.Variants = key.IsShort(), variants(key.Path)
		if inScheme, found := strings.CutPrefix(key.Path, "schemes."); found && (field.Type == "section" || strings.Contains(inScheme, ".")) {
			continue
		}
		if key.IsList() {
			field.Choices = nil // they are those of each entry
		}
		fields = append(fields, field)
	}
	return fields
}

func fieldType(key document.Key) string {
	hasKeys := len(document.Keys(key.Type)) > 0
	switch v := reflect.Zero(key.Value()); {
	case hasKeys && key.IsList():
		return "list"
	case hasKeys:
		return "section"
	case key.IsList() || key.IsText():
		return "text"
	case v.Kind() == reflect.Bool:
		return "boolean"
	case v.CanInt() || v.CanUint() || v.CanFloat():
		return "number"
	}
	return "text"
}

func variants(path string) map[string]Variant {
	switch path {
	case "traffic.pattern":
		return patternVariants()
	case "faults.kind":
		return faultVariants()
	}
	return nil
}

func patternVariants() map[string]Variant {
	all := map[string]Variant{}
	for _, name := range traffic.Patterns() {
		needs, takes, example := traffic.PatternKeys(name)
		v := Variant{Needs: needs, Takes: takes, Examples: map[string]string{}}
		for pair := range strings.SplitSeq(example, ", ") {
			key, value, _ := strings.Cut(pair, ": ")
			v.Examples[key] = value
		}
		all[name] = v
	}
	return all
}

func faultVariants() map[string]Variant {
	all := map[string]Variant{}
	for _, kind := range lab.FaultKinds() {
		v := Variant{Needs: kind.Needs, Takes: append([]string{"at", "for"}, kind.Takes...), Examples: map[string]string{}}
		for _, key := range kind.Needs {
			v.Examples[key] = kind.Example(key)
		}
		all[kind.Name] = v
	}
	return all
}
