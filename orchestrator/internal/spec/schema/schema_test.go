package schema

import (
	"fmt"
	"io/fs"
	"os"
	"strings"
	"testing"

	"github.com/santhosh-tekuri/jsonschema/v6"
	"go.yaml.in/yaml/v3"

	"gselab/labs"
	"gselab/orchestrator/internal/spec/lab"
	"gselab/orchestrator/internal/tools/testkit"
	"gselab/switchd/config/document"
)

// checker compiles a schema, which also checks it against draft 7's own.
func checker(t *testing.T, schema string) func(text string) error {
	parsed, err := jsonschema.UnmarshalJSON(strings.NewReader(schema))
	testkit.Must(t, err)
	compiler := jsonschema.NewCompiler()
	testkit.Must(t, compiler.AddResource("schema.json", parsed))
	compiled, err := compiler.Compile("schema.json")
	testkit.Must(t, err)
	return func(text string) error {
		var value any
		testkit.Must(t, yaml.Unmarshal([]byte(text), &value))
		return compiled.Validate(withTextKeys(value))
	}
}

// withTextKeys reads a key such as 64 as JSON would.
func withTextKeys(value any) any {
	switch v := value.(type) {
	case map[any]any:
		keyed := map[string]any{}
		for key, inner := range v {
			keyed[fmt.Sprint(key)] = withTextKeys(inner)
		}
		return keyed
	case map[string]any:
		for key, inner := range v {
			v[key] = withTextKeys(inner)
		}
	}
	return value
}

func TestBuiltInFilesPass(t *testing.T) {
	for schema, folder := range map[string]fs.FS{Lab(): labs.FS, Campaign(): labs.Campaigns} {
		check := checker(t, schema)
		names, err := fs.Glob(folder, "*.yaml")
		if err != nil || len(names) < 10 {
			t.Fatalf("found %v (%v)", names, err)
		}
		for _, name := range names {
			text, err := fs.ReadFile(folder, name)
			testkit.Must(t, err)
			if err := check(string(text)); err != nil {
				t.Errorf("%s: %v", name, err)
			}
		}
	}
}

func TestTheManualsLabPassesAsWrittenAndResolved(t *testing.T) {
	check := checker(t, Lab())
	manual, err := os.ReadFile("../../../../docs/reference/lab-file.md")
	testkit.Must(t, err)
	_, rest, _ := strings.Cut(string(manual), "```yaml\n")
	example, _, _ := strings.Cut(rest, "```")
	testkit.Must(t, check(example))

	path := t.TempDir() + "/lab.yaml"
	testkit.Must(t, os.WriteFile(path, []byte(example), 0o666))
	l, err := lab.Load(path, lab.Overrides{Schemes: []string{"gse", "roce-eager", "infiniband", "fibre-channel", "asi"}})
	testkit.Must(t, err)
	testkit.Must(t, check(string(l.ResolvedYAML())))
}

func TestAgreesWithTheReader(t *testing.T) {
	check, path := checker(t, Lab()), t.TempDir()+"/lab.yaml"
	const (
		topology = "topology: {leaves: 2, spines: 1, hosts_per_leaf: 2}\n"
		link     = "topology: {leaves: 2, spines: 1, hosts_per_leaf: 2, link: "
	)
	for text, good := range map[string]bool{
		topology + "faults:\nswitch:\nname: 7":                                     true,
		topology + "schemes: [gse, {name: x, base: roce, dcqcn: {cnp_gap: 0}}]":    true,
		topology + "traffic: [{pattern: incast, from: [h1, h2], to: h0, size: 9}]": true,
		topology + "nic: {payload: 4096, ack_timeout: 1.5 ms, window: 1e3KiB}":     true,
		topology + "nic: {ack_timeout: auto}\ntcp: {initial_window: auto}":         true,
		topology + "nic: {window: auto}":                                           false,
		link + "{rate: 100G, delay: 1µs}}":                                         true,
		link + "{rate: 100 Gbps, delay: 1e3nsec}}":                                 true,
		link + "{rate: 12.5GB/s}}":                                                 true,
		link + "{rate: 100Gb/s}}":                                                  true,
		link + "{rate: 100}}":                                                      false,
		link + "{rate: 1us}}":                                                      false,
		link + "{delay: 100Gbps}}":                                                 false,
		link + "{delay: -1us}}":                                                    false,
		link + "{fec: rs999}}":                                                     false,
		"seed: 1":                                                                  false,
		"topology: {leafs: 2, spines: 1, hosts_per_leaf: 2}":                       false,
		"topology: {leaves: 0, spines: 1, hosts_per_leaf: 2}":                      false,
		"topology: {leaves: 2.5, spines: 1, hosts_per_leaf: 2}":                    false,
		topology + "trafffic: []":                                                  false,
		topology + "seed: -1":                                                      false,
		topology + "audit: 3":                                                      false,
		topology + "nic: {payload: 8192}":                                          false,
		topology + "switch: {buffer: 1M}":                                          false,
		topology + "schemes: gse":                                                  false,
		topology + "schemes: [{name: x, base: roce, marking: red-ish}]":            false,
		topology + "schemes: [{name: x, base: roce, dcqcn: {cnp_gaps: 0us}}]":      false,
		topology + "traffic: [{pattern: outcast, size: 1MB}]":                      false,
		topology + "traffic: [{size: 1MB}]":                                        false,
		topology + "traffic: [{pattern: poisson, size: 9, load: 0.3, for: 1us}]":   false,
		topology + "faults: [{at: 0us, kind: link-dwon, link: h0-leaf0}]":          false,
		topology + "faults: [{at: 0us, link: h0-leaf0}]":                           false,
	} {
		if !strings.Contains(text, "traffic:") {
			text += "\ntraffic: [{pattern: permutation, size: 1KB}]"
		}
		testkit.Must(t, os.WriteFile(path, []byte(text), 0o666))
		_, byReader := lab.Load(path, lab.Overrides{})
		if bySchema := check(text); (bySchema == nil) != good || (byReader == nil) != good {
			t.Errorf("%s\nschema: %v\nreader: %v", text, bySchema, byReader)
		}
	}
}

func TestBadCampaignsFail(t *testing.T) {
	check := checker(t, Campaign())
	for _, text := range []string{"seeds: 3", "{lab: demo, seed: 3}", "lab: {topolgy: {}}", "{lab: demo, chaos: {faults: 65}}", "{lab: demo, schemes: [{bse: gse}]}"} {
		if check(text) == nil {
			t.Errorf("%s passes", text)
		}
	}
}

func TestEveryValueOfALabIsDescribed(t *testing.T) {
	keys := lab.Keys()
	for _, key := range keys {
		if len(document.KeysBelow(keys, key.Path)) == 0 && property(keys, key)["description"] == nil {
			t.Errorf("%s has no help tag", key.Path)
		}
	}
}
