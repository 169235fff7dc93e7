package manual

import (
	"flag"
	"fmt"
	"os"
	"reflect"
	"strings"
	"testing"

	"gselab/orchestrator/internal/tools/testkit"
	"gselab/switchd"
	"gselab/switchd/device"
	"gselab/switchd/mechanism"
)

var update = flag.Bool("update", false, "rewrite the tables of docs/reference/schemes.md")

func TestSchemesPageListsEveryPresetAndAxis(t *testing.T) {
	path := checkout(t, "docs", "reference", "schemes.md")
	text := read(t, path)
	want := fill(t, fill(t, text, "presets", presetTable()), "axes", axisTable())
	if *update {
		testkit.Must(t, os.WriteFile(path, []byte(want), 0o644))
	} else if text != want {
		t.Error("docs/reference/schemes.md is out of date; run: go test ./orchestrator/internal/tools/manual -run TestSchemes -update")
	}
}

func fill(t *testing.T, text, name, table string) string {
	start, end := "<!-- "+name+" -->\n", "<!-- /"+name+" -->"
	before, rest, _ := strings.Cut(text, start)
	_, after, found := strings.Cut(rest, end)
	if !found {
		t.Fatalf("no place for the table of %s", name)
	}
	return before + start + table + end + after
}

func axes() (fields []reflect.StructField) {
	for field := range reflect.TypeFor[device.Settings]().Fields() {
		if switchd.Choices(field.Tag.Get("yaml")) != nil {
			fields = append(fields, field)
		}
	}
	return fields
}

// usual returns the mechanism that the scheme roce has on an axis.
func usual(axis reflect.StructField) string {
	for _, p := range switchd.Presets() {
		if p.Name == "roce" {
			return chosen(p, axis)
		}
	}
	return ""
}

func chosen(p switchd.Preset, axis reflect.StructField) string {
	return reflect.ValueOf(p.Settings).FieldByIndex(axis.Index).String()
}

func presetTable() string {
	table := "| Scheme | Is | Mechanisms other than those of `roce` |\n|---|---|---|\n"
	for _, p := range switchd.Presets() {
		var others []string
		for _, axis := range axes() {
			if name := chosen(p, axis); name != usual(axis) {
				others = append(others, fmt.Sprintf("`%s: %s`", axis.Tag.Get("yaml"), name))
			}
		}
		table += fmt.Sprintf("| `%s` | %s | %s |\n", p.Name, p.Summary, strings.Join(others, ", "))
	}
	return table
}

func axisTable() string {
	table := "| Axis | Decides | In `roce` |\n|---|---|---|\n"
	for _, axis := range axes() {
		table += fmt.Sprintf("| `%s` | %s | `%s` |\n", axis.Tag.Get("yaml"), axis.Tag.Get("help"), usual(axis))
	}
	table += "\n| Axis | Mechanism | Is | Its settings | Its counters | Its frames |\n|---|---|---|---|---|---|\n"
	for _, axis := range axes() {
		for _, d := range mechanism.Registered(mechanism.Axis(axis.Tag.Get("yaml"))) {
			var frames []string
			for _, kind := range d.Frames {
				frames = append(frames, kind.Name())
			}
			table += fmt.Sprintf("| `%s` | `%s` | %s | %s | %s | %s |\n",
				d.Axis, d.Name, d.Summary, keyOf(d.Settings), keyOf(d.Counters), strings.Join(frames, ", "))
		}
	}
	return table
}

func keyOf(part interface{ Key() string }) string {
	if part == nil {
		return ""
	}
	return "`" + part.Key() + "`"
}
