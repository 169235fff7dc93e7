package lab

import (
	"flag"
	"fmt"
	"os"
	"reflect"
	"slices"
	"strings"
	"testing"

	"gselab/switchd"
	"gselab/switchd/config/document"
)

var update = flag.Bool("update", false, "rewrite the table of keys in the manual")

const (
	manualPath = "../../../../docs/reference/lab-file.md"
	tableHead  = "| Key | Values | Meaning |\n|---|---|---|\n"
)

func readManual(t *testing.T) string {
	t.Helper()
	text, err := os.ReadFile(manualPath)
	if err != nil {
		t.Fatal(err)
	}
	return string(text)
}

func keyTable() string {
	keys := document.Keys(reflect.TypeFor[file]())
	var table strings.Builder
	for _, key := range keys {
		inScheme, isInScheme := strings.CutPrefix(key.Path, "schemes.")
		repeatsTopLevel := isInScheme && slices.ContainsFunc(keys, func(k document.Key) bool { return k.Path == inScheme && k.Type == key.Type && k.Tag == key.Tag })
		if repeatsTopLevel || repeatsLink(key, keys) || key.Tag.Get("help") == "" {
			continue
		}
		values := strings.Join(append(switchd.Choices(inScheme), strings.Fields(key.Tag.Get("oneof"))...), ", ")
		if least, most := key.Tag.Get("min"), key.Tag.Get("max"); most != "" {
			values = least + " to " + most
		}
		if key.TakesAuto() {
			values = document.Auto + ", " + values
		}
		fmt.Fprintf(&table, "| `%s` | %s | %s |\n", key.Path, values, key.Tag.Get("help"))
	}
	return table.String()
}

// repeatsLink says that key is one of a cable, which only topology.link lists.
func repeatsLink(key document.Key, keys []document.Key) bool {
	const link = "topology.link."
	return !strings.HasPrefix(key.Path, link) && strings.HasPrefix(key.Path, "topology.") &&
		slices.ContainsFunc(keys, func(k document.Key) bool { return strings.HasPrefix(k.Path, link) && k.Tag == key.Tag })
}

func TestManualListsEveryKey(t *testing.T) {
	before, table, _ := strings.Cut(readManual(t), tableHead)
	if *update {
		if err := os.WriteFile(manualPath, []byte(before+tableHead+keyTable()), 0o644); err != nil {
			t.Fatal(err)
		}
	} else if table != keyTable() {
		t.Error("docs/reference/lab-file.md is out of date; run: go test ./orchestrator/internal/spec/lab -run TestManual -update")
	}
}

func TestManualsExampleLoads(t *testing.T) {
	_, rest, _ := strings.Cut(readManual(t), "```yaml\n")
	example, _, _ := strings.Cut(rest, "```")
	if plan := mustPlan(t, mustLoad(t, example, Overrides{}), "roce-eager"); len(plan.Flows) != 6 || plan.Nodes[0].Settings.DCQCN.CNPGap != 0 {
		t.Errorf("%d flows, settings %+v", len(plan.Flows), plan.Nodes[0].Settings)
	}
}

// A bound that does not parse would otherwise show only when someone sets its key.
func TestEveryKeyCanBeSet(t *testing.T) {
	list := "."
	for _, key := range document.Keys(reflect.TypeFor[sharedSections]()) {
		setting := key.Path + "=%s"
		if key.Type.Kind() == reflect.Slice {
			list = key.Path
		} else if inner, inList := strings.CutPrefix(key.Path, list+"."); inList {
			setting = list + "=[{" + inner + ": %s}]"
		}
		for _, bound := range []string{key.Tag.Get("min"), key.Tag.Get("max")} {
			if bound == "" || key.Type.Kind() == reflect.Slice {
				continue
			}
			root, err := document.Parse("x.yaml", []byte("{}"))
			if err != nil {
				t.Fatal(err)
			}
			root.Set(fmt.Sprintf(setting, bound))
			if root.Decode(&sharedSections{}); root.Err() != nil {
				t.Error(root.Err())
			}
		}
	}
}
