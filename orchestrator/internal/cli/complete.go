package cli

import (
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"gselab/labs"
	"gselab/orchestrator/internal/engine"
	"gselab/orchestrator/internal/spec/lab"
	"gselab/orchestrator/internal/study/benchmark"
	"gselab/orchestrator/internal/study/collective"
	"gselab/orchestrator/internal/view/show"
)

// A completer returns the words that may follow args. It need not heed what is
// typed of the word. After a tab, a word may have a description.
type completer func(args []string, typed string) []string

func fixed(words ...string) completer { return func([]string, string) []string { return words } }

// inTurn has a completer for each argument.
func inTurn(each ...completer) completer {
	return func(args []string, typed string) []string {
		if len(args) >= len(each) {
			return nil
		}
		return each[len(args)](args, typed)
	}
}

// forCobra keeps the words that fit. One that ends in a separator is not whole, and gets no space.
func (c completer) forCobra(_ *cobra.Command, args []string, typed string) (fitting []string, _ cobra.ShellCompDirective) {
	// Only the shell knows what these stand for.
	if strings.HasPrefix(typed, "~") || strings.HasPrefix(typed, "$") {
		return nil, cobra.ShellCompDirectiveDefault
	}
	directive := cobra.ShellCompDirectiveNoFileComp
	for _, described := range c(args, typed) {
		word, _, _ := strings.Cut(described, "\t")
		if word == "" || !strings.HasPrefix(word, typed) || slices.Contains(fitting, described) {
			continue
		}
		fitting = append(fitting, described)
		if strings.ContainsAny(word[len(word)-1:], "/.=") {
			directive |= cobra.ShellCompDirectiveNoSpace
		}
	}
	return fitting, directive
}

// sectionList completes the last of the tests that are separated by commas.
func sectionList(_ []string, typed string) (words []string) {
	earlier := typed[:strings.LastIndex(typed, ",")+1]
	for _, section := range benchmark.Sections() {
		words = append(words, earlier+section)
	}
	return words
}

func completeFolders(*cobra.Command, []string, string) ([]string, cobra.ShellCompDirective) {
	return nil, cobra.ShellCompDirectiveFilterDirs
}

// addCompletions gives the commands below root the completions of their arguments and flags.
func addCompletions(root *cobra.Command, deployed deployedLabs) {
	oneLab, anyEngine := inTurn(builtInOrFile(labs.List)), fixed(engine.Virtual, engine.Containers, engine.Auto)
	formats := fixed(show.Text, show.JSON, show.CSV)
	// The key "" stands for the arguments.
	type byFlag = map[string]completer
	completers := map[string]byFlag{
		"run":       {"": oneLab, "scheme": schemeList(0), "set": assignments(0), "engine": anyEngine, "capture": linksOfLab},
		"validate":  {"": oneLab, "scheme": schemeList(0), "set": assignments(0)},
		"deploy":    {"": oneLab, "scheme": schemeList(0), "set": assignments(0), "engine": anyEngine},
		"clab":      {"": oneLab, "scheme": schemeList(0), "set": assignments(0)},
		"campaign":  {"": inTurn(builtInOrFile(labs.ListCampaigns)), "engine": fixed(engine.Virtual, engine.Containers)},
		"benchmark": {"": oneLab, "scheme": schemeList(0), "set": assignments(0), "test": sectionList},
		"collective": {
			"": inTurn(fixed(collective.Names...), builtInOrFile(labs.List)), "scheme": schemeList(1), "set": assignments(1),
			"engine": anyEngine, "placement": valuesAt("traffic.placement"),
			"algorithm": valuesAt("traffic.algorithm"), "library": valuesAt("traffic.library"),
			"operation": valuesAt("traffic.operation"),
		},
		"rdma":    {"scheme": fixed("gse", "roce", "gse,roce")},
		"schema":  {"": inTurn(fixed(schemaKinds...))},
		"ns3":     {"scheme": schemesOfResults},
		"destroy": {"": inTurn(deployed.names)},
		"inspect": {"": inTurn(deployed.names), "format": formats},
		"show":    {"": deployed.afterLab(fixed(show.Topics...), deployed.nodes), "scheme": deployed.schemes, "format": formats},
		"capture": {"": deployed.afterLab(deployed.links), "scheme": deployed.schemes},
		"exec":    {"": deployed.afterLab(deployed.nodes), "scheme": deployed.schemes},
		"pause":   {"": inTurn(deployed.names)},
		"resume":  {"": inTurn(deployed.names)},
		"step":    {"": inTurn(deployed.names), "by": fixed("1us", "10us", "100us", "1ms")},
		"save":    {"": inTurn(deployed.names)},
		"set":     {"": deployed.settings},
		"traffic": deployed.entryCompleters(lab.TrafficList),
		"fault":   deployed.entryCompleters(lab.FaultList),
	}
	for _, command := range commandsBelow(root) {
		switch command.Name() {
		case "report", "compare", "serve", "ns3":
			command.ValidArgsFunction = completeFolders
		case "labs", "schemes", "mechanisms", "version", "doctor", "dissector", "grafana", "export":
			command.ValidArgsFunction = cobra.NoFileCompletions
		case "run", "campaign", "benchmark", "save":
			mustRegister(command, "output", completeFolders)
		case "rdma":
			command.ValidArgsFunction = cobra.NoFileCompletions
			mustRegister(command, "output", completeFolders)
			mustRegister(command, "kernel", completeFolders)
		case "fault":
			mustRegister(command, "end", completer(deployed.faults).forCobra)
		case "init":
			mustRegister(command, "source", completeFolders)
			mustRegister(command, "mechanism", cobra.NoFileCompletions)
		}
		for flag, c := range completers[command.Name()] {
			if flag == "" {
				command.ValidArgsFunction = c.forCobra
			} else {
				mustRegister(command, flag, c.forCobra)
			}
		}
	}
}

func mustRegister(command *cobra.Command, flag string, complete cobra.CompletionFunc) {
	if err := command.RegisterFlagCompletionFunc(flag, complete); err != nil {
		panic("cli: " + err.Error())
	}
}

func commandsBelow(parent *cobra.Command) (all []*cobra.Command) {
	for _, command := range parent.Commands() {
		all = append(append(all, command), commandsBelow(command)...)
	}
	return all
}
