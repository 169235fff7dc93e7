package cli

import (
	"cmp"
	"os"
	"path/filepath"
	"reflect"
	"slices"
	"strconv"
	"strings"

	"gselab/labs"
	"gselab/orchestrator/internal/run/results"
	"gselab/orchestrator/internal/spec/lab"
	"gselab/switchd"
	"gselab/switchd/config/document"
)

// builtInOrFile lists the files itself, because a shell offers its own only if it is given nothing else.
func builtInOrFile(list func() []labs.Lab) completer {
	return func(_ []string, typed string) (words []string) {
		for _, l := range list() {
			words = append(words, l.Name+"\t"+l.Description)
		}
		dir, start := filepath.Split(typed)
		entries, _ := os.ReadDir(dir + ".")
		for _, entry := range entries {
			path := dir + entry.Name()
			if entry.Name()[0] == '.' && start == "" || !strings.HasPrefix(path, typed) {
				continue
			}
			if info, err := os.Stat(path); err == nil && info.IsDir() {
				words = append(words, path+"/")
			} else if slices.Contains([]string{".yaml", ".yml", ".json"}, filepath.Ext(path)) {
				words = append(words, path)
			}
		}
		return words
	}
}

// schemeList completes A,B with the schemes of the lab that is the given argument, and the presets.
func schemeList(labAt int) completer {
	return func(args []string, typed string) (words []string) {
		before := typed[:strings.LastIndex(typed, ",")+1]
		taken := strings.Split(before, ",")
		offer := func(name, description string) {
			if before != "" {
				description = "" // cobra's script for bash drops a described word that has a comma
			}
			if !slices.Contains(taken, name) {
				taken, words = append(taken, name), append(words, before+name+description)
			}
		}
		for _, preset := range switchd.Presets() {
			offer(preset.Name, "\t"+preset.Summary)
		}
		for _, entry := range outlineOf(args, labAt).Child("schemes").Items() {
			offer(entry.Name(), "")
		}
		return words
	}
}

func schemesOfResults(args []string, _ string) (names []string) {
	if len(args) > 0 {
		for _, entry := range outlineOf([]string{filepath.Join(args[0], results.LabFile)}, 0).Child("schemes").Items() {
			names = append(names, entry.Name())
		}
	}
	return names
}

func linksOfLab(args []string, _ string) []string {
	if outlineOf(args, 0) == nil {
		return nil
	}
	l, err := lab.Load(args[0], lab.Overrides{})
	if err != nil {
		return nil
	}
	plan, err := l.Plan(l.Schemes[0].Name)
	if err != nil {
		return nil
	}
	return linkNames(plan.Links)
}

func outlineOf(args []string, labAt int) *document.Node {
	if labAt >= len(args) {
		return nil
	}
	return lab.Outline(args[labAt])
}

// assignments completes KEY=VALUE a step at a time. The entries of lists are those of the lab.
func assignments(labAt int) completer {
	return func(args []string, typed string) (words []string) {
		keys, node := lab.Keys(), outlineOf(args, labAt)
		path, _, hasValue := strings.Cut(typed, "=")
		steps := strings.Split(path, ".")
		if !hasValue {
			path, steps = path[:strings.LastIndex(path, ".")+1], steps[:len(steps)-1]
		}
		var key document.Key
		atList := false
		for _, step := range steps {
			if atList {
				node, atList = nil, false // no list of sections stands within another
				continue
			}
			below := document.KeysBelow(keys, key.Path)
			i := slices.IndexFunc(below, func(k document.Key) bool { return k.Name() == step })
			if i < 0 {
				return nil
			}
			key, node, atList = below[i], node.Child(step), below[i].IsList()
		}
		switch {
		case hasValue:
			return withPrefix(path+"=", valuesOf(key))
		case atList:
			return withPrefix(path, entriesOf(node))
		}
		for _, k := range document.KeysBelow(keys, key.Path) {
			separator := "="
			if len(document.KeysBelow(keys, k.Path)) > 0 {
				separator = "."
			}
			words = append(words, path+k.Name()+separator+"\t"+k.Tag.Get("help"))
		}
		return words
	}
}

const newEntry = ".\tA new entry."

// entriesOf ends with the index that adds an entry.
func entriesOf(list *document.Node) (words []string) {
	for i, entry := range list.Items() {
		words = append(words, cmp.Or(entry.Name(), strconv.Itoa(i))+".")
	}
	return append(words, strconv.Itoa(len(words))+newEntry)
}

func valuesOf(key document.Key) []string {
	if key.Type != nil && key.Type.Kind() == reflect.Bool {
		return []string{"true", "false"}
	}
	if key.TakesAuto() {
		return []string{document.Auto}
	}
	return lab.Choices(key)
}

func valuesAt(path string) completer {
	return func([]string, string) []string {
		for _, key := range lab.Keys() {
			if key.Path == path {
				return valuesOf(key)
			}
		}
		return nil
	}
}

func withPrefix(prefix string, words []string) (joined []string) {
	for _, word := range words {
		joined = append(joined, prefix+word)
	}
	return joined
}
