package manual

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"gselab/orchestrator/internal/spec/lab"
	"gselab/orchestrator/internal/study/campaign"
)

var (
	codeSpan = regexp.MustCompile("`([^`]+)`")
	// known matches the commands whose names are checked: the program, and its words up to a pipe or a "--".
	known       = regexp.MustCompile(`^(?:sudo |\w+=\S+ |\.ci/slurm )*(?:bin/)?(gselab|make|go test) (.*?)(?: \| .*| -- .*| >.*)?$`)
	placeholder = regexp.MustCompile(`^\[?[A-Z]+(\.\.\.)?\]?$`)
	flagName    = regexp.MustCompile(`^\[?(--?[a-z][a-z-]*)`)
)

func (p page) inlineCommands() (commands []string) {
	for _, span := range codeSpan.FindAllStringSubmatch(p.prose, -1) {
		commands = append(commands, strings.Join(strings.Fields(span[1]), " "))
	}
	return commands
}

func (m *machine) checkNames(t *testing.T, command string) {
	t.Helper()
	for part := range strings.SplitSeq(command, " && ") {
		if err := m.unknownName(part); err != nil {
			t.Errorf("%s: %v", part, err)
		}
	}
}

func (m *machine) unknownName(command string) error {
	found := known.FindStringSubmatch(command)
	if found == nil {
		return nil
	}
	words := strings.Fields(found[2])
	switch found[1] {
	case "gselab":
		return m.unknownToGselab(words)
	case "make":
		return m.unknownTarget(words)
	default:
		return m.unknownTest(words)
	}
}

func (m *machine) unknownToGselab(words []string) error {
	path := words[:1]
	if strings.HasPrefix(words[0], "-") || placeholder.MatchString(words[0]) {
		path = nil
	} else if words[0] == "export" && len(words) > 1 {
		path = words[:2]
	}
	help, err := m.gselab(slices.Concat(path, []string{"--help"})...)
	subcommand := strings.Join(path, " ")
	if err != nil || !strings.Contains(help, "Usage:\n  gselab "+subcommand) {
		return errors.New("no such subcommand")
	}
	_, flags, _ := strings.Cut(help, "Flags:")
	for _, word := range words {
		if flag := flagName.FindStringSubmatch(word); flag != nil && !regexp.MustCompile(` `+flag[1]+`[, ]`).MatchString(flags) {
			return fmt.Errorf("no flag %s", flag[1])
		}
	}
	rest := words[len(path):]
	if len(rest) == 0 || placeholder.MatchString(rest[0]) || strings.ContainsAny(rest[0], "./") || rest[0][0] == '-' {
		return nil
	}
	switch subcommand {
	case "run", "validate", "deploy", "export clab":
		_, err = lab.OpenTemplate(rest[0])
	case "campaign":
		if !slices.Contains(campaign.BuiltIn(), rest[0]) {
			err = errors.New("no such campaign")
		}
	}
	return err
}

func (m *machine) unknownTarget(words []string) error {
	path := "Makefile"
	if len(words) >= 2 && words[0] == "-C" { // a module that `gselab init` has written
		path, words = "orchestrator/internal/spec/scaffold/module/Makefile.tmpl", words[2:]
	}
	makefile, err := os.ReadFile(filepath.Join(m.root, path))
	if err != nil {
		return err
	}
	for _, word := range words {
		name, _, variable := strings.Cut(word, "=")
		if variable && !strings.Contains(string(makefile), "$("+name+")") || !variable && !strings.Contains(string(makefile), "\n"+name+":") {
			return fmt.Errorf("the Makefile has no %s", name)
		}
	}
	return nil
}

// unknownTest looks for the package, and in it for what -bench or -run selects, and for -update.
func (m *machine) unknownTest(words []string) error {
	var source strings.Builder
	if i := slices.IndexFunc(words, func(word string) bool { return strings.HasPrefix(word, "./") }); i >= 0 {
		folder, deep := strings.CutSuffix(words[i], "...")
		folder = filepath.Join(m.root, folder)
		err := filepath.WalkDir(folder, func(path string, entry fs.DirEntry, err error) error {
			if err == nil && entry.IsDir() && path != folder && (!deep || entry.Name()[0] == '.') {
				return fs.SkipDir
			} else if err != nil || !strings.HasSuffix(path, "_test.go") {
				return err
			}
			text, err := os.ReadFile(path)
			source.Write(text)
			return err
		})
		if err != nil {
			return err
		}
	}
	wanted := []string{`func Test`}
	if i := slices.Index(words, "-bench"); i >= 0 {
		wanted[0] = `func Benchmark\w*` + strings.Trim(words[i+1], "'")
	} else if i := slices.Index(words, "-run"); i >= 0 {
		wanted[0] = `func \w*` + strings.Trim(words[i+1], "'")
	}
	if slices.Contains(words, "-update") {
		wanted = append(wanted, `flag.Bool\("update"`)
	}
	for _, pattern := range wanted {
		if found, err := regexp.MatchString(pattern, source.String()); !found {
			return errors.Join(err, fmt.Errorf("its tests have no %s", pattern))
		}
	}
	return nil
}

func (m *machine) noticesWrongNames(t *testing.T) {
	for _, command := range []string{
		"gselab walk demo", "sudo bin/gselab export htsim", "gselab run demo --schemes gse", "gselab run no-such-lab",
		"gselab campaign demo", "gselab show [NAME] [--formats json]", "make everything", "make up PUSH=0",
		"go test ./nowhere", "go test ./switchd/units -run Nothing", "go test ./switchd/units -update",
	} {
		if m.unknownName(command) == nil {
			t.Errorf("%q passes", command)
		}
	}
}
