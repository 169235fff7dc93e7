package released

import (
	"encoding/csv"
	"encoding/json"
	"fmt"
	"maps"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"go.yaml.in/yaml/v3"

	"gselab/orchestrator/internal/tools/testkit"
)

// values has each number, word and truth value of a document, under its path, such as .schemes.0.name.
type values map[string]any

func (v values) add(path string, value any) values {
	switch value := value.(type) {
	case map[string]any:
		for key, inner := range value {
			v.add(path+"."+key, inner)
		}
	case []any:
		for i, inner := range value {
			v.add(fmt.Sprint(path, ".", i), inner)
		}
	default:
		v[path] = value
	}
	return v
}

func parse(t *testing.T, unmarshal func([]byte, any) error, text string) values {
	t.Helper()
	var root any
	testkit.Must(t, unmarshal([]byte(text), &root))
	return values{}.add("", root)
}

// valuesIn reads a file of JSON, YAML or CSV. The paths of a table are .ROW.COLUMN.
func valuesIn(t *testing.T, path string) values {
	t.Helper()
	switch filepath.Ext(path) {
	case ".json":
		return parse(t, json.Unmarshal, read(t, path))
	case ".yaml":
		return parse(t, yaml.Unmarshal, read(t, path))
	}
	rows, err := csv.NewReader(strings.NewReader(read(t, path))).ReadAll()
	testkit.Must(t, err)
	cells := values{}
	for i, row := range rows[1:] {
		for column, cell := range row {
			cells[fmt.Sprint(".", i, ".", rows[0][column])] = cell
		}
	}
	return cells
}

// valuesOf returns what a Go value holds, as JSON would have it.
func valuesOf(t *testing.T, value any) values {
	t.Helper()
	data, err := json.Marshal(value)
	testkit.Must(t, err)
	return parse(t, json.Unmarshal, string(data))
}

var index = regexp.MustCompile(`\.\d+\b`)

// keys leaves out the values, and the places in lists.
func (v values) keys() values {
	keys := values{}
	for path := range v {
		keys[index.ReplaceAllString(path, "")] = true
	}
	return keys
}

// wantAll checks that got has every value of a stored file. It may have more.
func wantAll(t *testing.T, file string, stored, got values) {
	t.Helper()
	var lost []string
	for _, path := range slices.Sorted(maps.Keys(stored)) {
		if value, ok := got[path]; !ok {
			lost = append(lost, path+" is gone")
		} else if value != stored[path] {
			lost = append(lost, fmt.Sprintf("%s was %v and is %v", path, stored[path], value))
		}
	}
	if len(lost) > 0 {
		t.Errorf("%s loses %d values:\n%s", file, len(lost), strings.Join(lost[:min(len(lost), 10)], "\n"))
	}
}

// wantRead checks that what was read from a file has every value of it.
func wantRead(t *testing.T, file string, got any) {
	t.Helper()
	wantAll(t, file, valuesIn(t, file), valuesOf(t, got))
}

// wantSameKeys checks that the folder dir has the files of a stored folder that match the patterns, with their keys or columns.
func wantSameKeys(t *testing.T, stored, dir string, patterns ...string) {
	t.Helper()
	for _, pattern := range patterns {
		for _, file := range find(t, stored, pattern) {
			again := filepath.Join(dir, strings.TrimPrefix(file, stored))
			wantAll(t, file, valuesIn(t, file).keys(), valuesIn(t, again).keys())
		}
	}
}
