package manual

import (
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"gselab/orchestrator/internal/tools/testkit"
)

const (
	guideFolder     = "docs"
	referenceFolder = "docs/reference"
)

// A page is a Markdown file, cut into its prose and its code blocks.
type page struct {
	// path is relative to the checkout.
	path   string
	prose  string
	blocks []block
}

type block struct {
	line           int
	language, text string
	// lead is the paragraph before it, or empty if another block is.
	lead string
	// afterShell says that the block before it is commands.
	afterShell bool
}

func checkout(t testing.TB, path ...string) string {
	root, err := filepath.Abs("../../../..")
	testkit.Must(t, err)
	return filepath.Join(root, filepath.Join(path...))
}

func read(t testing.TB, path string) string {
	t.Helper()
	text, err := os.ReadFile(path)
	testkit.Must(t, err)
	return string(text)
}

// pages returns the pages of the checkout's top folder, the guide and the reference.
func pages(t testing.TB) (all []page) {
	for _, folder := range []string{".", guideFolder, referenceFolder} {
		all = append(all, pagesIn(t, folder)...)
	}
	return all
}

func pagesIn(t testing.TB, folder string) (found []page) {
	names, err := fs.Glob(os.DirFS(checkout(t)), path.Join(folder, "*.md"))
	testkit.Must(t, err)
	if len(names) == 0 {
		t.Fatalf("%s has no pages", folder)
	}
	for _, name := range names {
		found = append(found, parse(name, read(t, checkout(t, name))))
	}
	return found
}

func parse(path, text string) page {
	p := page{path: path}
	lines := strings.Split(text, "\n")
	lead := ""
	for i := 0; i < len(lines); i++ {
		b := block{line: i + 1, lead: lead, afterShell: len(p.blocks) > 0 && p.blocks[len(p.blocks)-1].isShell()}
		opens := i == 0 || lines[i-1] == ""
		language, fenced := strings.CutPrefix(strings.TrimSpace(lines[i]), "```")
		switch {
		case fenced:
			b.language = language
			for i++; i < len(lines) && strings.TrimSpace(lines[i]) != "```"; i++ {
				b.text += lines[i] + "\n"
			}
		case opens && strings.HasPrefix(lines[i], "    "):
			for ; i < len(lines) && strings.HasPrefix(lines[i], "    "); i++ {
				b.text += lines[i][4:] + "\n"
			}
			i--
		default:
			p.prose += lines[i] + "\n"
			if opens && lines[i] != "" {
				lead = ""
			}
			lead = strings.TrimSpace(lead + " " + lines[i])
			continue
		}
		p.blocks, lead = append(p.blocks, b), ""
	}
	return p
}

var namesFile = regexp.MustCompile("(the end of )?`([\\w./-]+\\.\\w+)`:$")

// file returns the name under which the reader is to save b, if any.
func (b block) file() (name string, appended bool) {
	if found := namesFile.FindStringSubmatch(b.lead); found != nil {
		return found[2], found[1] != ""
	}
	return "", false
}

var startsWithProgram = regexp.MustCompile(`^(\$ |[A-Z_]+=|\.?\w*/[\w/.-]+ |(gselab|sudo|make|go|git|docker|tar|cd|source|curl|prometheus|tshark|sha256sum) )`)

func (b block) isShell() bool {
	switch b.language {
	case "sh", "bash", "shell", "console":
		return true
	}
	return b.language == "" && startsWithProgram.MatchString(b.text)
}

func (b block) isOutput() bool {
	return b.language == "" && b.afterShell && (b.lead == "" || strings.HasSuffix(b.lead, "prints:"))
}

// commands returns b's commands, and the output that it shows among them.
func (b block) commands() (commands []string, shown string) {
	prompts := strings.HasPrefix(b.text, "$ ")
	for line := range strings.Lines(strings.ReplaceAll(b.text, "\\\n", "")) {
		command, prompted := strings.CutPrefix(strings.TrimSpace(line), "$ ")
		if prompts && !prompted {
			shown += line
		} else if command != "" && command[0] != '#' {
			commands = append(commands, command)
		}
	}
	return commands, shown
}

// absent returns the first run of shown lines that output lacks. Spacing and empty lines do not count.
func absent(shown, output string) string {
	rest := squeeze(output)
	for run := range strings.SplitSeq(strings.ReplaceAll(squeeze(shown), "\n...\n", "\n\x00\n"), "\x00") {
		_, after, found := strings.Cut(rest, run)
		if !found {
			return run
		}
		rest = "\n" + after
	}
	return ""
}

// squeeze gives each line single spaces, and a line end on both sides.
func squeeze(text string) string {
	squeezed := "\n"
	for line := range strings.Lines(text) {
		if words := strings.Fields(line); len(words) > 0 {
			squeezed += strings.Join(words, " ") + "\n"
		}
	}
	return squeezed
}

func TestShownOutputMustBeWholeLinesInOrder(t *testing.T) {
	const output = "one\n\ntwo  2\nthree\nfour\n"
	for shown, matches := range map[string]bool{
		"one\ntwo 2": true, "one\n...\nfour": true, "...\nthree\n...": true,
		"one\nthree": false, "four\n...\none": false, "two": false, "two 3": false,
	} {
		if got := absent(shown, output) == ""; got != matches {
			t.Errorf("%q matches: %v", shown, got)
		}
	}
}

func TestBlocksAreToldApart(t *testing.T) {
	const text = "Old.\n\nAdd to the end of\n`a.yaml`:\n\n```yaml\nseed: 2\n```\n\n    sudo gselab \\\n    run a\n    ls\n\n```\ndone\n```\nA tree:\n\n    core0\n"
	b := parse("", text).blocks
	if len(b) != 4 {
		t.Fatalf("blocks %+v", b)
	}
	name, appended := b[0].file()
	commands, _ := b[1].commands()
	if name != "a.yaml" || !appended || !b[1].isShell() || strings.Join(commands, ";") != "sudo gselab run a;ls" ||
		!b[2].isOutput() || b[3].isShell() || b[3].isOutput() {
		t.Errorf("blocks %+v", b)
	}
}
