package manual

import (
	"context"
	"fmt"
	"io/fs"
	"os"
	"os/exec"
	"path"
	"path/filepath"
	"regexp"
	"strconv"
	"strings"
	"testing"
	"time"

	"gselab/orchestrator/internal/tools/testkit"
)

// patience is far more than any command takes on a busy machine.
const patience = 5 * time.Minute

func TestFollowingEveryPage(t *testing.T) {
	m := newMachine(t)
	t.Run("wrong names", m.noticesWrongNames)
	for _, p := range pages(t) {
		t.Run(strings.ReplaceAll(p.path, "/", "-"), func(t *testing.T) {
			t.Parallel()
			r := &reader{machine: m, dir: t.TempDir()}
			testkit.Must(t, os.Symlink(m.bin, filepath.Join(r.dir, "bin")))
			var err error
			r.labs, err = os.MkdirTemp("/tmp", "labs") // a test's own folder is too long for a socket's path
			testkit.Must(t, err)
			defer func() { _ = os.RemoveAll(r.labs) }() // which ends a lab that is still up
			r.follow(t, p)
		})
	}
}

// A reader follows one page, in a folder of its own.
type reader struct {
	*machine
	// labs holds the page's virtual labs.
	dir, labs string
	// output is that of the last block of commands, and skipped says that one of them was.
	output  string
	skipped bool
}

func (r *reader) follow(t *testing.T, p page) {
	var examples []block
	for _, b := range p.blocks {
		name, appended := b.file()
		switch {
		case b.isShell():
			r.typeAll(t, b)
		case b.language == "go" && name == "":
			t.Errorf("line %d: the paragraph before code must end with the name of its file", b.line)
		case b.isOutput():
			r.compare(t, b.line, b.text)
		case name != "":
			if appended {
				b.text = read(t, filepath.Join(r.dir, name)) + b.text
			}
			testkit.Must(t, os.WriteFile(filepath.Join(r.dir, name), []byte(b.text), 0o644))
		case b.language == "":
			// A picture, a format or a message, unless it starts with a program that isShell does not know.
			if first, _, _ := strings.Cut(b.text, " "); isProgram(first) {
				t.Errorf("line %d: mark the block as sh if it is commands, and as text if not", b.line)
			}
		}
		if b.language == "yaml" {
			examples = append(examples, b)
		}
	}
	// An example may come before the files that it names.
	for _, b := range examples {
		t.Run(fmt.Sprint("line ", b.line), func(t *testing.T) { r.validate(t, b.text) })
	}
	for _, command := range p.inlineCommands() {
		r.checkNames(t, command)
	}
}

func isProgram(name string) bool {
	_, err := exec.LookPath(name)
	// File names on macOS ignore case, so a sentence's first word could pass for one.
	return err == nil && name == strings.ToLower(name)
}

var (
	synopsis    = regexp.MustCompile(` \[[A-Z-]`)
	givenStatus = regexp.MustCompile(`# exit status (\d)`)
)

func (r *reader) typeAll(t *testing.T, b block) {
	r.output, r.skipped = "", false
	commands, shown := b.commands()
	for i, line := range commands {
		t.Run(fmt.Sprint("line ", b.line+i), func(t *testing.T) {
			defer func() { r.skipped = r.skipped || t.Skipped() }()
			written := comment.ReplaceAllString(line, "")
			if r.checkNames(t, written); synopsis.MatchString(written) {
				return
			}
			if r.skipped {
				t.Skip("needs the command before it, which was skipped")
			}
			command, want, err := runnable(written)
			testkit.Must(t, err)
			if found := givenStatus.FindStringSubmatch(line); found != nil {
				want.status, _ = strconv.Atoi(found[1])
			}
			r.output += r.run(t, command, want)
		})
	}
	r.compare(t, b.line, shown)
}

func (r *reader) compare(t *testing.T, line int, shown string) {
	if lacking := absent(shown, r.output); lacking != "" && !r.skipped {
		t.Errorf("line %d shows:%sbut the output is:\n%s", line, lacking, r.output)
	}
}

// run gives a command to bash, checks its exit status, and returns all that it wrote.
func (r *reader) run(t *testing.T, command string, want outcome) string {
	t.Helper()
	env := r.provide(t, command)
	ctx, cancel := context.WithTimeout(t.Context(), patience)
	defer cancel()
	// What says sudo runs only if the test is root already.
	shell := exec.CommandContext(ctx, "bash", "-o", "pipefail", "-c", strings.ReplaceAll(command, "sudo ", ""))
	shell.Dir = r.dir
	shell.Env = append(append(os.Environ(), env...),
		"PATH="+filepath.Join(r.dir, "bin")+":"+os.Getenv("PATH"),
		"APART=env GSELAB_RUNTIME_DIR="+r.labs, "CHECKOUT="+r.root, "FIXTURES="+filepath.Join(r.root, "orchestrator/internal/tools/manual/testdata"))
	shell.Cancel = func() error { return shell.Process.Signal(os.Interrupt) }
	shell.WaitDelay = time.Minute
	output := &watcher{outcome: want, interrupt: cancel}
	shell.Stdout, shell.Stderr = output, output
	err := shell.Run()
	if shell.ProcessState.ExitCode() != want.status || !strings.Contains(output.text.String(), want.shows) {
		t.Fatalf("%s\nended with %v; want %+v\n%s", command, err, want, &output.text)
	}
	return output.text.String()
}

// A watcher keeps a command's output, and interrupts it when its outcome says so.
type watcher struct {
	outcome
	text      strings.Builder
	interrupt func()
}

func (w *watcher) Write(p []byte) (int, error) {
	w.text.Write(p)
	if w.interrupted && strings.Contains(w.text.String(), w.shows) {
		w.interrupt()
	}
	return len(p), nil
}

func hasKey(yaml, key string) bool { return strings.Contains("\n"+yaml, "\n"+key+":") }

// validate checks a campaign, or a lab with what it leaves out filled in.
func (r *reader) validate(t *testing.T, example string) {
	command := "gselab validate example.yaml"
	if hasKey(example, "lab") {
		command = "gselab campaign example.yaml --dry-run -o example"
	} else {
		if !hasKey(example, "topology") {
			example += "topology: {leaves: 4, spines: 2, hosts_per_leaf: 4}\n"
		}
		if !hasKey(example, "traffic") {
			example += "traffic: [{name: lone, pattern: flow, from: h0, to: h1, size: 1KB}]\n"
		}
	}
	testkit.Must(t, os.WriteFile(filepath.Join(r.dir, "example.yaml"), []byte(example), 0o644))
	// A page that has built a gselab with mechanisms of its own writes labs for that one.
	if own, _ := fs.Glob(os.DirFS(r.dir), "*/bin/gselab"); len(own) > 0 {
		command = path.Dir(own[0]) + "/" + command
	}
	r.run(t, command, outcome{})
}
