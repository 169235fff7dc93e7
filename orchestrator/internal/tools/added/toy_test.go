package added

import (
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"gselab/orchestrator/command"
	"gselab/orchestrator/internal/tools/testkit"
	"gselab/switchd/device"
	"gselab/switchd/frame"
	"gselab/switchd/mechanism"
	"gselab/switchd/units"
)

type toySettings struct {
	Step  int64                     `yaml:"step" min:"0" max:"100" tune:"1 2" assumed:"5 7" help:"What each frame adds."`
	Wait  units.Time                `yaml:"wait" min:"1us" max:"1s" auto:"true" help:"A time."`
	Mode  string                    `yaml:"mode" oneof:"slow fast" help:"A word."`
	Turns []device.ArbitrationEntry `yaml:"turns" help:"A list."`
}

type toyCounters struct {
	Steps           int64       `json:"steps" help:"Sum of the steps."`
	ByPort          [2]int64    `json:"drops" help:"An array that has the name of another."`
	Frame           units.Bytes `json:"frame_bytes" gauge:"true" help:"Size of the last frame."`
	RecentPeakFrame units.Bytes `json:"recent_peak_frame_bytes" gauge:"true" help:"Largest frame of late."`
	PeakFrame       units.Bytes `json:"peak_frame_bytes" gauge:"true" help:"Largest frame."`
}

// registerToy adds a mechanism that counts the frames which arrive at a node, and changes nothing.
func registerToy(key string) *device.CounterGroup[toyCounters] {
	section := device.NewSection(key, toySettings{Step: 3, Mode: "slow", Turns: []device.ArbitrationEntry{{Priority: 3, Weight: 1}}})
	group := device.NewCounterGroup[toyCounters](key)
	mechanism.Register(mechanism.Description{
		Axis: mechanism.LinkRecovery, Name: "tally", Summary: "Counts frames.", Settings: section, Counters: group,
		Link: func(c *mechanism.Chassis) {
			step, counters := section.Of(c.Settings).Step, group.Of(&c.Counters)
			c.OnArrive(func(_ units.Time, _ *mechanism.Port, f *frame.Frame) {
				counters.Steps += step
				counters.Frame = units.Bytes(f.Size)
				counters.RecentPeakFrame = max(counters.RecentPeakFrame, counters.Frame)
			})
		},
	})
	return group
}

// A build is this test program acting as gselab. Its name is the key of the toy's section and group.
type build string

const (
	buildVariable       = "GSELAB_TEST_BUILD"
	custom        build = "toy"
	stock         build = "without the toy"
)

var toyGroup *device.CounterGroup[toyCounters]

func TestMain(m *testing.M) {
	switch b := build(os.Getenv(buildVariable)); b {
	case "":
		toyGroup = registerToy(string(custom))
		os.Exit(m.Run())
	case stock:
		command.Main()
	default:
		registerToy(string(b))
		command.Main()
	}
}

// types runs a command line in the current folder, checks its exit status, and returns what it wrote.
func (b build) types(t *testing.T, line string, status int) string {
	t.Helper()
	program, err := os.Executable()
	testkit.Must(t, err)
	process := exec.CommandContext(t.Context(), program, strings.Split(line, " ")...)
	process.Env = append(os.Environ(), buildVariable+"="+string(b))
	output, err := process.CombinedOutput()
	if process.ProcessState.ExitCode() != status {
		t.Fatalf("gselab %s: %v, want status %d\n%s", line, err, status, output)
	}
	return string(output)
}

// saves puts a file into a new current folder.
func saves(t *testing.T, name, text string) {
	t.Chdir(t.TempDir())
	testkit.Must(t, os.WriteFile(name, []byte(text), 0o666))
}

func read(t *testing.T, path ...string) string {
	t.Helper()
	text, err := os.ReadFile(filepath.Join(path...))
	testkit.Must(t, err)
	return string(text)
}

func sees(t *testing.T, text string, parts ...string) {
	t.Helper()
	for _, part := range parts {
		if !strings.Contains(text, part) {
			t.Errorf("no %q in:\n%.3000s", part, text)
		}
	}
}
