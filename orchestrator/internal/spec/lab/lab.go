// Package lab turns a lab file into plans that an engine can run.
//
// Load parses the file (source.go), applies the overrides, decodes it into a
// file struct, and resolves its sections: topology.go, schemes.go, traffic.go,
// faults.go and expect. Each notes its problems on the document and goes on
// with what it has, so that the user gets them all at once. plan.go then makes
// the nodes' configurations, and resolved.go writes the lab out again.
package lab

import (
	"os"
	"slices"
	"strconv"
	"strings"
	"unicode"

	"gselab/orchestrator/internal/engine"
	"gselab/orchestrator/internal/engine/memory"
	"gselab/orchestrator/internal/spec/expect"
	"gselab/orchestrator/internal/spec/topology"
	"gselab/switchd"
	"gselab/switchd/config/document"
	"gselab/switchd/device"
	"gselab/switchd/units"
	"gselab/traffic"
)

// format is the version of the lab file. Keys may be added within a version.
const format = 1

// quickRoutes is about the most routes that converge in a fifth of a second.
const quickRoutes = 500_000

// file is a lab file. Package document explains the tags.
type file struct {
	Format      int                `yaml:"format" min:"1" help:"Version of the lab file's format."`
	Name        string             `yaml:"name" help:"The lab's title in results, any one line of text; the file's name by default."`
	Description string             `yaml:"description,omitempty" help:"What the lab is for."`
	Topology    topology.Spec      `yaml:"topology" help:"The hosts, switches and links."`
	Shared      device.Settings    `yaml:",sections"`
	Schemes     []schemeEntry      `yaml:"schemes" help:"What to compare; gse and roce by default."`
	Traffic     []traffic.Workload `yaml:"traffic" help:"The flows, the same for every scheme."`
	Linux       []linuxEntry       `yaml:"linux,omitempty" help:"Hosts that are ordinary Linux containers."`
	RealTime    *realTime          `yaml:"real_time,omitempty" help:"Has a deployed lab run on the wall clock, as --real-time does."`
	Faults      []fault            `yaml:"faults" help:"What breaks and when, the same for every scheme."`
	Mirror      *mirror            `yaml:"mirror,omitempty" help:"An ERSPAN session that copies CNPs and NAKs to a host."`
	Expect      []string           `yaml:"expect" help:"Comparisons that the results must satisfy."`
	Seed        uint64             `yaml:"seed" help:"Seed of all random choices."`
	Stop        units.Time         `yaml:"stop" min:"1ns" max:"240s" help:"Lab time after which flows are unfinished. By default 1s, or more for training, traces, a rate or an after."`
	Audit       bool               `yaml:"audit,omitempty" help:"Whether to let the fabric settle after the last flow, and check it for leaks."`
}

// Overrides are the command line's changes to a lab.
type Overrides struct {
	// Set holds assignments of the form KEY=VALUE.
	Set []string
	// Sources has what messages call those assignments that the user did not give with --set.
	Sources map[string]string
	// Schemes, if any, are run in place of the lab's. Each is one of those, or a preset.
	Schemes []string
	// Only, if set, is the one of the schemes that is kept. The others may be named, and are not checked against the fabric.
	Only string
	Seed *uint64
	// Capture names the links whose frames are recorded.
	Capture []string
	// Fast asks for fast-forward in every plan, which makes the results approximate.
	Fast bool
	// RealTime gives the lab the key real_time, if it lacks it.
	RealTime bool
}

// Lab is a checked lab. It is not changed after Load, so it may be shared.
type Lab struct {
	Name, Description string
	Seed              uint64
	// Schemes are those to run, in order.
	Schemes      []Scheme
	Expectations []expect.Expectation
	// Warnings are about what will run, but probably not as the user meant.
	Warnings []string

	// file has its defaults filled in.
	file  file
	graph *topology.Graph
	// routed has the nodes with their routes, but no settings.
	routed []*device.Config
	// survey is nil if the lab is too large to route.
	survey   *switchd.Survey
	flows    []traffic.Flow
	scripts  []traffic.Script
	programs []*traffic.Program
	// collectives is indexed by traffic entry.
	collectives []traffic.Collective
	faults      []engine.Fault
	// undrawn is the file's faults before their random places and times were drawn.
	undrawn []fault
	linux   map[int]engine.Guest
	// realTime is nil unless the lab runs on the wall clock.
	realTime *engine.RealTime
	// headroom is the least that a port then has.
	headroom units.Bytes
	// inputs holds the files that the lab names, under the names of their copies.
	inputs   map[string][]byte
	size     memory.Size
	tooLarge error
	// origin and overrides are what the lab was loaded from.
	origin    *source
	overrides Overrides
}

// loader is a Lab being made. Its graph is nil if the topology has problems.
type loader struct {
	*Lab
	root   *document.Node
	source *source
	// wired says that the graph is that of a running lab, and cannot change.
	wired bool
	// held is that lab's traffic.
	held Held
	// presets are made once, as that takes longer than reading a small lab.
	presets []switchd.Preset
}

// Load reads a lab file, or a built-in lab if there is no such file. Its error
// lists every problem, one to a line.
func Load(nameOrPath string, overrides Overrides) (*Lab, error) {
	src, err := open(nameOrPath)
	if err != nil {
		return nil, err
	}
	return load(src, overrides)
}

// LoadEmpty makes a lab of its overrides alone.
func LoadEmpty(name string, overrides Overrides) (*Lab, error) {
	return LoadText(name, []byte("format: 1"), overrides)
}

// LoadText is Load for a file's content. The files that it names are relative to the current folder.
func LoadText(name string, text []byte, overrides Overrides) (*Lab, error) {
	return load(&source{name: name, data: text, builtIn: true}, overrides)
}

// LoadWithin is Load for the content of a file at a path under a folder. It reads nothing outside that folder.
func LoadWithin(folder *os.Root, path string, text []byte, overrides Overrides) (*Lab, error) {
	return load(&source{name: path, data: text, within: folder}, overrides)
}

func load(src *source, overrides Overrides) (*Lab, error) {
	root, err := document.Parse(src.name, src.data)
	if err != nil {
		return nil, err
	}
	return resolve(src, root, overrides)
}

func resolve(src *source, root *document.Node, overrides Overrides) (*Lab, error) {
	if err := checkAddedSections(); err != nil {
		return nil, err
	}
	// A scheme must be listed for --set to reach it, and --set may replace the list.
	listSchemes(root, overrides.Schemes)
	for _, assignment := range overrides.Set {
		root.SetAs(assignment, overrides.Sources[assignment])
	}
	listSchemes(root, overrides.Schemes)
	if version, _ := strconv.Atoi(root.Child("format").Text()); version > format {
		// Nothing else is reported: this version cannot judge a later one's keys.
		root.At("format").Problemf("the file has format %d, and this gselab reads format %d; install a newer gselab", version, format)
		return nil, root.Err()
	}

	l := loader{Lab: &Lab{file: file{Format: format, Seed: 1, Stop: units.Second}}, root: root, source: src}
	l.origin, l.overrides = src, overrides
	root.Decode(&l.file)
	if overrides.Seed != nil {
		l.file.Seed = *overrides.Seed
	}
	l.Seed, l.Description = l.file.Seed, l.file.Description
	l.resolveName()
	l.resolveTopology()
	defined := l.resolveSchemes()
	l.selectSchemes(defined, overrides.Schemes)
	l.resolveRealTime()
	l.resolveLinux()
	l.resolveTraffic()
	l.resolveFaults()
	l.warnOfBriefFaults()
	l.resolveExpectations(defined)
	if l.graph != nil {
		l.warnOfLatency()
		l.injectFileLosses()
		l.resolveCaptures(overrides.Capture)
		// The routes of a large fabric take seconds, for which a refusal does not wait.
		if l.tooLarge == nil && (l.countRoutes() <= quickRoutes || root.Err() == nil) {
			l.checkFabric()
		}
	}
	if root.Err() == nil {
		l.keepInputs()
		l.checkResolvedSize()
	}
	if err := root.Err(); err != nil {
		return nil, err
	}
	return l.Lab, nil
}

func (l *loader) warn(at *document.Node, message string) {
	if warning := at.Describe(message); !slices.Contains(l.Warnings, warning) {
		l.Warnings = append(l.Warnings, warning)
	}
}

const longestTitle = 200

func (l *loader) resolveName() {
	if l.file.Name == "" {
		l.file.Name = l.source.title()
	}
	l.Name = l.file.Name
	if len([]rune(l.Name)) > longestTitle || strings.ContainsFunc(l.Name, unicode.IsControl) {
		l.root.At("name").Problemf("a lab's name is one line of at most %d characters; put the rest under description", longestTitle)
	}
}

func (l *loader) resolveExpectations(defined []Scheme) {
	names := expect.Names{Schemes: withPresets(defined), Groups: l.Groups()}
	for i, node := range l.root.Child("expect").Items() {
		expectation, errs := expect.Parse(l.file.Expect[i], names)
		for _, err := range errs {
			node.Problemf("%v", err)
		}
		l.Expectations = append(l.Expectations, expectation)
	}
}

func (l *loader) resolveCaptures(names []string) {
	for _, name := range names {
		if link, err := l.graph.FindLink(name); err != nil {
			l.root.Flag("--capture").Problemf("%v", err)
		} else {
			l.graph.Links[link].Captured = true
		}
	}
}
