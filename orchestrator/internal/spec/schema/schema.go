// Package schema describes lab and campaign files as JSON Schema, from the tags
// that their reader goes by.
//
// It is draft 7, which editors know best. It takes keys and words only in their
// proper spelling, and leaves to `gselab validate` all that depends on another
// key, and the bounds of values with a unit.
package schema

import (
	"bytes"
	"encoding/json"
	"reflect"

	"gselab/orchestrator/internal/spec/lab"
	"gselab/orchestrator/internal/study/campaign"
	"gselab/switchd/config/document"
)

// rule is a schema, or a part of one.
type rule map[string]any

// required has, by path, the key without which a section means nothing.
var required = map[string]string{"traffic": "pattern", "faults": "kind"}

// Lab returns the schema of lab files.
func Lab() string {
	root := section(lab.Keys(), "")
	root["required"] = []string{"topology"}
	return encode("gselab lab", root)
}

// Campaign returns the schema of campaign files. What they put into their lab,
// under set, sweep and tune, may be anything.
func Campaign() string {
	root, inline := section(document.Keys(reflect.TypeFor[campaign.File]()), ""), section(lab.Keys(), "")
	keys := root["properties"].(map[string]rule)
	keys["schemes"] = inline["properties"].(map[string]rule)["schemes"]
	inline["type"], inline["description"] = []string{"string", "object"}, "A lab file, a built-in lab, or the lab's own keys."
	keys["lab"] = inline
	root["required"] = []string{"lab"}
	return encode("gselab campaign", root)
}

func encode(title string, root rule) string {
	root["$schema"], root["title"], root["type"] = "http://json-schema.org/draft-07/schema#", title, "object"
	var text bytes.Buffer
	encoder := json.NewEncoder(&text)
	encoder.SetIndent("", "  ")
	if err := encoder.Encode(root); err != nil {
		panic("schema: " + err.Error())
	}
	return text.String()
}

func section(keys []document.Key, path string) rule {
	properties, types := map[string]rule{}, []string{"object"}
	for _, key := range document.KeysBelow(keys, path) {
		properties[key.Name()] = property(keys, key)
		if key.IsShort() {
			types = append(types, "string")
		}
	}
	r := rule{"type": types, "properties": properties, "additionalProperties": false}
	if key, has := required[path]; has {
		r["required"] = []string{key}
	}
	return r
}

func property(keys []document.Key, key document.Key) rule {
	var r rule
	isSection := len(document.KeysBelow(keys, key.Path)) > 0
	if isSection {
		r = section(keys, key.Path)
	} else {
		r = value(key)
	}
	if key.TakesAuto() {
		r = rule{"anyOf": []rule{{"enum": []string{document.Auto}}, r}}
	}
	// A list or section is null when all its lines are comments.
	if key.IsList() {
		r = rule{"type": []string{"array", "null"}, "items": r}
	} else if isSection {
		r["type"] = append(r["type"].([]string), "null")
	}
	if text := describe(key); text != "" {
		r["description"] = text
	}
	return r
}
