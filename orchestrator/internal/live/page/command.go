package page

import (
	"os"
	"slices"
	"strings"

	"gselab/orchestrator/internal/live"
	"gselab/switchd/config/spelling"
)

// commandLine writes the commands that do to a lab what its page does.
type commandLine struct {
	lab    string
	asRoot bool
}

func commandLineFor(lab *live.Record) commandLine { return commandLine{lab.Name, os.Geteuid() == 0} }

// write returns a command for a POSIX shell. The words are of the form KEY=VALUE, with keys that need no quotes.
func (c commandLine) write(verb string, words []string, flags ...string) string {
	command, name := []string{"gselab", verb}, []string{c.lab}
	if c.asRoot {
		command = slices.Insert(command, 0, "sudo")
	}
	if strings.Contains(c.lab, "=") && (verb == "traffic" || verb == "fault" || verb == "set") {
		name = nil // these would take it for a key
	}
	if strings.HasPrefix(c.lab, "-") {
		command = slices.Concat(command, flags, []string{"--"}, name)
	} else {
		command = slices.Concat(command, name, flags)
	}
	line := spelling.Command(command...)
	for _, word := range words {
		key, value, _ := strings.Cut(word, "=")
		line += " " + key + "=" + spelling.Command(value)
	}
	return line
}
