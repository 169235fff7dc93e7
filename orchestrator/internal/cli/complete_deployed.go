package cli

import (
	"slices"
	"strings"

	"gselab/orchestrator/internal/engine"
	"gselab/orchestrator/internal/live"
	"gselab/orchestrator/internal/spec/lab"
)

// deployedLabs has no names for a user who may not read them.
func (a *App) deployedLabs([]string, string) (names []string) {
	records, _ := live.List(a.labsDir())
	for _, r := range records {
		names = append(names, r.Name)
	}
	return names
}

// cutLab takes the name of a deployed lab off args, if they begin with one.
func (a *App) cutLab(args []string) (name string, rest []string) {
	if len(args) > 0 && slices.Contains(a.deployedLabs(nil, ""), args[0]) {
		return args[0], args[1:]
	}
	return "", args
}

// labMeant returns the lab that args name, or the only one, or else an empty one.
func (a *App) labMeant(args []string) *live.Record {
	name, _ := a.cutLab(args)
	if r, err := live.Find(a.labsDir(), name); err == nil {
		return r
	}
	return &live.Record{}
}

// afterLab is inTurn for arguments that follow an optional NAME.
func (a *App) afterLab(each ...completer) completer {
	return func(args []string, typed string) (words []string) {
		if _, rest := a.cutLab(args); len(rest) < len(each) {
			words = each[len(rest)](args, typed)
		}
		return slices.Concat(inTurn(a.deployedLabs)(args, typed), words)
	}
}

func (a *App) deployedNodes(args []string, _ string) (names []string) {
	for _, node := range a.labMeant(args).Nodes {
		names = append(names, node.Name)
	}
	return names
}

func (a *App) deployedSchemes(args []string, _ string) (names []string) {
	for _, scheme := range a.labMeant(args).Schemes {
		names = append(names, scheme.Name)
	}
	return names
}

func (a *App) deployedLinks(args []string, _ string) []string {
	return linkNames(a.labMeant(args).Links)
}

func linkNames(links []engine.Link) (names []string) {
	for _, link := range links {
		names = append(names, link.Name)
	}
	return names
}

// entryCompleters completes the keys of an entry of traffic or faults, both as flags and as words.
func (a *App) entryCompleters(list string) map[string]completer {
	keys, byFlag := lab.EntryKeys(list), map[string]completer{}
	for _, key := range keys {
		switch key.Path {
		case "file", "sizes": // the shell's own completion of files
		case "link":
			byFlag[key.Path] = a.deployedLinks
		case "node", "from", "to":
			byFlag[key.Path] = a.deployedNodes
		default:
			byFlag[flagOf(key.Path)] = valuesAt(list + "." + key.Path)
		}
	}
	byFlag[""] = func(args []string, typed string) []string {
		if key, _, hasValue := strings.Cut(typed, "="); hasValue && key != "" && byFlag[flagOf(key)] != nil {
			return withPrefix(key+"=", byFlag[flagOf(key)](args, ""))
		}
		words := inTurn(a.deployedLabs)(args, typed)
		for _, key := range keys {
			words = append(words, key.Path+"=\t"+key.Tag.Get("help"))
		}
		return words
	}
	return byFlag
}
