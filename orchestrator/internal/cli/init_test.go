package cli

import (
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"gselab/orchestrator/internal/spec/scaffold"
	"gselab/orchestrator/internal/tools/testkit"
	"gselab/switchd"
)

// checkout is found before any test changes its folder.
var checkout, _ = filepath.Abs("../../..")

// The manual's page on mechanisms builds and runs a module.

func TestInitWritesAModuleOrSaysWhyNotAndLeavesNothing(t *testing.T) {
	u := newUser(t)
	must(t, os.Symlink(checkout, "source"))
	must(t, os.Mkdir("other", 0o777))
	u.saves("other/go.mod", "module other\n")
	u.saves("other/go.sum", "")
	for line, remedy := range map[string]string{
		"--mechanism mine":                              "give --mechanism NAME --source CHECKOUT DIR",
		"--source source mine":                          "give --mechanism NAME --source CHECKOUT DIR",
		"--mechanism mine --source other":               "other is not a checkout of gselab",
		"--mechanism mine --source nowhere":             "nowhere is not a checkout of gselab",
		"--mechanism mine --source source other":        "other is not empty",
		"--mechanism mine --source source other/go.mod": "give a new or empty one",
		"--mechanism mine --source source --force":      "never replaces a module",
		"--mechanism Mine --source source":              "lower-case letters",
		"--mechanism ../mine --source source":           "lower-case letters",
		"--mechanism roce_pfc --source source":          "already a built-in scheme",
		"--mechanism dcqcn --source source":             "already a mechanism",
		"--mechanism topology --source source":          "already a key of lab files",
		"--mechanism base --source source":              "already a key of lab files",
		"--mechanism drops --source source":             "already the name of a counter",
	} {
		u.types("init "+line, 2)
		u.sees(&u.stderr, remedy)
		u.hasOnly("other source")
	}

	u.types("init --mechanism my-cc --source source", 0)
	u.types("init --mechanism range --source source deep/down", 0)
	for file, part := range map[string]string{
		"my-cc/controller.go":        `device.NewSection("my_cc"`,
		"my-cc/lab.yaml":             "congestion_control: my-cc",
		"my-cc/cmd/trafficd/main.go": `_ "gselab-my-cc"`,
		"my-cc/go.mod":               string(filepath.Separator) + "source",
		"deep/down/controller.go":    "package rangecc\n",
	} {
		if text := read(t, file); !strings.Contains(text, part) {
			t.Errorf("no %q in %s:\n%s", part, file, text)
		}
	}
}

// A module's programs all have the same version, so the hand-over cannot tell an old one.
func TestMakeVirtualLeavesNoOlderProgram(t *testing.T) {
	_, err := exec.LookPath("make")
	testkit.Need(t, "make: apt-get install make", err)
	t.Chdir(t.TempDir())
	must(t, scaffold.Write("mine", checkout, "mine"))
	t.Chdir("mine")
	must(t, os.Mkdir("bin", 0o777))
	mains, err := os.ReadDir("cmd")
	must(t, err)
	for _, program := range mains {
		must(t, os.WriteFile(filepath.Join("bin", program.Name()), nil, 0o777))
	}
	idle := t.TempDir()
	must(t, os.WriteFile(filepath.Join(idle, "go"), []byte("#!/bin/sh\n"), 0o777))
	t.Setenv("PATH", idle+":"+os.Getenv("PATH"))
	if output, err := exec.Command("make", "virtual").CombinedOutput(); err != nil {
		t.Fatalf("%v:\n%s", err, output)
	}
	if left, err := filepath.Glob("bin/*"); err != nil || !slices.Equal(left, []string{"bin/gselab"}) {
		t.Errorf("bin has %q (%v)", left, err)
	}
}

func TestMechanismsListsEveryChoiceOfAnAxis(t *testing.T) {
	u := newUser(t)
	u.types("mechanisms", 0)
	listed := strings.Join(strings.Fields(u.stdout.String()), " ")
	for _, name := range switchd.Choices("flow_control") {
		if !strings.Contains(listed, "flow_control "+name+" ") {
			t.Errorf("no %s in:\n%s", name, &u.stdout)
		}
	}
	u.sees(&u.stdout, "802.3x: a switch pauses the whole link\n")
}
