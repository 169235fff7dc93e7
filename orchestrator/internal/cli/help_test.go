package cli

import (
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"
)

// inExample finds gselab's arguments in a line of shell.
var inExample = regexp.MustCompile(`(?:^ +(?:sudo |\w+=\S+ )?|<\()gselab ([^#|>)]*)`)

func TestEveryCommandHasExamplesThatWork(t *testing.T) {
	u := newUser(t)
	root := u.app.rootCommand(newConsole(&u.stdout, &u.stderr))
	for _, command := range append(commandsBelow(root), root) {
		if command.Hidden {
			continue
		}
		t.Run(command.CommandPath(), func(t *testing.T) {
			u := newUser(t)
			u.types(strings.TrimPrefix(command.CommandPath(), "gselab")+" --help", statusDone)
			u.sees(&u.stdout, "Examples:\n"+command.Example)
			if !strings.Contains(command.Example, command.CommandPath()) {
				t.Fatalf("no example of the command itself in %q", command.Example)
			}
			for line := range strings.Lines(command.Example) {
				if found := inExample.FindStringSubmatch(line); found != nil {
					u.triesExample(found[1])
				} else if strings.Contains(line, "gselab ") {
					t.Errorf("cannot read the example %q", line)
				}
			}
		})
	}
}

func (u *user) triesExample(line string) {
	command, args, err := u.app.rootCommand(newConsole(&u.stdout, &u.stderr)).Find(strings.Fields(line))
	must(u, err)
	must(u, command.ParseFlags(args))
	must(u, command.ValidateArgs(command.Flags().Args()))
	if needsContainers(command) || slices.Contains([]string{"traffic", "fault", "pause", "resume", "step", "set", "save", "inspect", "show", "capture", "ui"}, command.Name()) {
		return
	}
	u.hasWhatIsNamed(command.Name(), command.Flags().Args())
	if source := command.Flags().Lookup("source"); source != nil && source.Changed {
		must(u, os.MkdirAll(filepath.Dir(source.Value.String()), 0o777))
		must(u, os.Symlink(checkout, source.Value.String()))
	}
	if command.Name() == "collective" {
		line += " -b 16K -e 16K -n 1" // the sizes shown take seconds
	}
	u.types(line, statusDone)
}

// hasWhatIsNamed makes the files that an example takes the user to have.
func (u *user) hasWhatIsNamed(command string, args []string) {
	for _, name := range args {
		switch _, err := os.Stat(name); {
		case err == nil || command == "init":
		case command == "campaign" && strings.HasSuffix(name, ".yaml"):
			u.saves("tiny.yaml", tinyLab)
			u.saves(name, "{lab: tiny.yaml, seeds: 2}")
		case strings.HasSuffix(name, ".yaml"):
			u.saves(name, tinyLab)
		case strings.HasPrefix(name, "results/campaign-"):
			u.saves("tiny.yaml", tinyLab)
			u.saves("sweep.yaml", "{lab: tiny.yaml, schemes: [gse], seeds: [7], sweep: {topology.spines: [1, 2, 3, 4]}}")
			u.types("campaign sweep.yaml -o "+name, statusDone)
		case command == "explain": // its examples name the demo's flows and groups
			u.types("run demo -o "+name, statusDone)
		case strings.HasPrefix(name, "results/"):
			u.saves("tiny.yaml", tinyLab)
			u.types("run tiny.yaml --scheme gse,roce -o "+name, statusDone)
		}
	}
}

func TestCompletionNeedsAShell(t *testing.T) {
	u := newUser(t)
	u.types("completion", statusBadInput)
	u.types("completion csh", statusBadInput)
	u.sees(&u.stderr, "bash, zsh")
}

func TestHelpOnAnUnknownCommandIsBadInput(t *testing.T) {
	u := newUser(t)
	for _, topic := range []string{"bogus", "export bogus"} {
		u.types("help "+topic, statusBadInput)
		u.sees(&u.stderr, "bogus")
	}
	u.types("help", statusDone)
}
