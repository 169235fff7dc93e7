package cli

import (
	"slices"
	"strings"

	"gselab/orchestrator/internal/engine"
	"gselab/orchestrator/internal/live"
	"gselab/orchestrator/internal/spec/lab"
)

// names has none for a user who may not read them.
func (d deployedLabs) names([]string, string) (names []string) {
	records, _ := live.List(d.dir)
	for _, r := range records {
		names = append(names, r.Name)
	}
	return names
}

// cutLab takes the name of a deployed lab off args, if they begin with one.
func (d deployedLabs) cutLab(args []string) (name string, rest []string) {
	if len(args) > 0 && slices.Contains(d.names(nil, ""), args[0]) {
		return args[0], args[1:]
	}
	return "", args
}

// labMeant returns the lab that args name, or the only one, or else an empty one.
func (d deployedLabs) labMeant(args []string) *live.Record {
	name, _ := d.cutLab(args)
	if r, err := d.find(name); err == nil {
		return r
	}
	return &live.Record{}
}

// afterLab is inTurn for arguments that follow an optional NAME.
func (d deployedLabs) afterLab(each ...completer) completer {
	return func(args []string, typed string) (words []string) {
		if _, rest := d.cutLab(args); len(rest) < len(each) {
			words = each[len(rest)](args, typed)
		}
		return slices.Concat(inTurn(d.names)(args, typed), words)
	}
}

func (d deployedLabs) nodes(args []string, _ string) []string { return d.labMeant(args).NodeNames() }

func (d deployedLabs) schemes(args []string, _ string) []string {
	return d.labMeant(args).SchemeNames()
}

func (d deployedLabs) links(args []string, _ string) []string {
	return linkNames(d.labMeant(args).Links)
}

func linkNames(links []engine.Link) (names []string) {
	for _, link := range links {
		names = append(names, link.Name)
	}
	return names
}

// entryCompleters completes the keys of an entry of traffic or faults, both as flags and as words.
func (d deployedLabs) entryCompleters(list string) map[string]completer {
	keys, byFlag := lab.EntryKeys(list), map[string]completer{}
	for _, key := range keys {
		switch key.Path {
		case "file", "sizes": // the shell's own completion of files
		case "link":
			byFlag[key.Path] = d.links
		case "node", "from", "to":
			byFlag[key.Path] = d.nodes
		default:
			byFlag[flagOf(key.Path)] = valuesAt(list + "." + key.Path)
		}
	}
	byFlag[""] = func(args []string, typed string) []string {
		if key, _, hasValue := strings.Cut(typed, "="); hasValue && key != "" && byFlag[flagOf(key)] != nil {
			return withPrefix(key+"=", byFlag[flagOf(key)](args, ""))
		}
		words := inTurn(d.names)(args, typed)
		for _, key := range keys {
			words = append(words, key.Path+"=\t"+key.Tag.Get("help"))
		}
		return words
	}
	return byFlag
}
