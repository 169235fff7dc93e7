package schema

import (
	"slices"
	"strings"
	"testing"

	"gselab/orchestrator/internal/spec/lab"
)

func TestTheExamplesOfEveryPatternAndFaultMakeAValidEntry(t *testing.T) {
	fields, tried := Fields(), 0
	for _, chooser := range fields {
		list, _, _ := strings.Cut(chooser.Path, ".")
		for name, variant := range chooser.Variants {
			set := []string{list + "=[{}]", strings.Replace(chooser.Path, ".", ".0.", 1) + "=" + name}
			for _, key := range variant.Needs {
				set = append(set, list+".0."+key+"="+variant.Examples[key])
			}
			for _, key := range slices.Concat(variant.Needs, variant.Takes) {
				if !slices.ContainsFunc(fields, func(f Field) bool { return f.Path == list+"."+key }) {
					t.Errorf("%s has the key %s, which no field describes", name, key)
				}
			}
			// These need what the demo lacks: a file, a controller and a delay.
			needsMore := slices.Contains([]string{"file", "trace", "gsos-down", "delay"}, name)
			if _, err := lab.Load("demo", lab.Overrides{Set: set}); (err != nil) != needsMore {
				t.Errorf("%v: %v", set, err)
			}
			tried++
		}
	}
	if tried < 27 {
		t.Errorf("only %d variants were tried", tried)
	}
}
