package page

import (
	"bytes"
	"net/http"
	"os"
	"reflect"
	"slices"
	"strings"
	"sync"

	"gselab/orchestrator/internal/live"
	"gselab/orchestrator/internal/spec/input"
	"gselab/orchestrator/internal/spec/lab"
	"gselab/orchestrator/internal/spec/schema"
	"gselab/switchd/config/document"
	"gselab/switchd/config/spelling"
	"gselab/switchd/device"
	"gselab/traffic"
)

// form is LabForm in the page's lab.d.ts.
type form struct {
	Traffic  []schema.Field `json:"traffic"`
	Faults   []schema.Field `json:"faults"`
	Settings []schema.Field `json:"settings"`
	// Values is by scheme, and then by the path of a setting.
	Values  []map[string]string `json:"values"`
	Schemes []string            `json:"schemes"`
	Links   []string            `json:"links"`
	Nodes   []string            `json:"nodes"`
	Save    string              `json:"save"`
	File    string              `json:"file"`
}

// formSource describes a lab to its page's controls.
type formSource struct {
	lab *live.Record

	// latest is of the lab file as it last was, which is slow to load.
	mu     sync.Mutex
	file   []byte
	latest *form
}

func (s *formSource) ServeHTTP(w http.ResponseWriter, _ *http.Request) {
	f, err := s.current()
	if err != nil {
		http.Error(w, "cannot read the lab's file: "+err.Error(), http.StatusServiceUnavailable)
		return
	}
	reply(w, f)
}

func (s *formSource) current() (*form, error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	file, err := os.ReadFile(s.lab.LabFile())
	if err != nil || s.latest != nil && bytes.Equal(file, s.file) {
		return s.latest, err
	}
	loaded, err := lab.Load(s.lab.LabFile(), lab.Overrides{})
	if err != nil {
		return nil, err
	}
	f := &form{
		Traffic: trafficFields(), Faults: fieldsOf(lab.FaultList), Settings: settingFields(),
		Save: commandLineFor(s.lab).write("save", nil), File: string(file),
	}
	for _, scheme := range loaded.Schemes {
		values, err := valuesOf(&scheme.Settings, f.Settings)
		if err != nil {
			return nil, err
		}
		f.Schemes, f.Values = append(f.Schemes, scheme.Name), append(f.Values, values)
	}
	for _, link := range s.lab.Links {
		f.Links = append(f.Links, link.Name)
	}
	for _, node := range s.lab.Nodes {
		f.Nodes = append(f.Nodes, node.Name)
	}
	s.file, s.latest = file, f
	return f, nil
}

// pathsOf returns the keys of a lab file that give a setting to a scheme, or to all if that is empty.
func (s *formSource) pathsOf(scheme, key string) (paths []string, err error) {
	var keys, schemes []string
	for _, field := range settingFields() {
		keys = append(keys, field.Path)
	}
	for _, running := range s.lab.Schemes {
		schemes = append(schemes, running.Name)
	}
	switch {
	case !slices.Contains(keys, key):
		return nil, input.Bad(spelling.Unknown("setting", key, keys))
	case scheme != "" && !slices.Contains(schemes, scheme):
		return nil, input.Bad(spelling.Unknown("scheme", scheme, schemes))
	case scheme != "":
		schemes = []string{scheme}
	case strings.Contains(key, "."):
		return []string{key}, nil
	}
	// A choice of mechanism is in no section, and only a scheme's own entry can make it.
	for _, name := range schemes {
		paths = append(paths, "schemes."+name+"."+key)
	}
	return paths, nil
}

// fieldsOf returns the keys of an entry of a list.
func fieldsOf(list string) (fields []schema.Field) {
	for _, field := range schema.Fields() {
		if key, found := strings.CutPrefix(field.Path, list+"."); found {
			field.Path = key
			fields = append(fields, field)
		}
	}
	return fields
}

// trafficFields leaves out what would name a file, and the key after, which a lab that runs refuses.
func trafficFields() []schema.Field {
	fields := fieldsOf(lab.TrafficList)
	for i := range fields {
		field := &fields[i]
		if field.Path == "sizes" {
			field.Choices, field.Help = traffic.Distributions(), "Distribution of flow sizes."
		}
		for pattern, variant := range field.Variants {
			if slices.Contains(variant.Needs, "file") {
				delete(field.Variants, pattern)
				field.Choices = slices.DeleteFunc(slices.Clone(field.Choices), func(choice string) bool { return choice == pattern })
			}
		}
	}
	leftOut := []string{"file", "size_unit", "after"}
	return slices.DeleteFunc(fields, func(field schema.Field) bool { return slices.Contains(leftOut, field.Path) })
}

// settingFields returns what a scheme's entry can set: its mechanisms, and the keys of its sections.
var settingFields = sync.OnceValue(func() (fields []schema.Field) {
	keys := document.Keys(reflect.TypeFor[device.Settings]())
	// A list of sections is set as a whole.
	isSetting := func(path string) bool {
		return slices.ContainsFunc(keys, func(key document.Key) bool { return key.Path == path }) &&
			!slices.ContainsFunc(keys, func(key document.Key) bool { return key.IsList() && strings.HasPrefix(path, key.Path+".") })
	}
	for _, field := range schema.Fields() {
		field.Path = strings.TrimPrefix(field.Path, "schemes.")
		if field.Type != "section" && isSetting(field.Path) {
			fields = append(fields, field)
		}
	}
	return fields
})

func valuesOf(settings *device.Settings, fields []schema.Field) (map[string]string, error) {
	root, err := document.Parse("the settings", document.Encode(*settings))
	if err != nil {
		return nil, err
	}
	values := map[string]string{}
	for _, field := range fields {
		switch value, found := root.Find(field.Path); {
		case !found || value.IsEmpty():
		case value.IsPlain():
			values[field.Path] = value.Text()
		default:
			values[field.Path] = value.YAML()
		}
	}
	return values, nil
}
