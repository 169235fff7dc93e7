package benchmark

import (
	"fmt"
	"slices"
	"strings"

	"gselab/orchestrator/internal/engine"
	"gselab/orchestrator/internal/study/campaign"
	"gselab/switchd/units"
)

// An experiment is one campaign, with what to watch in its runs.
type experiment struct {
	name, description string
	schemes           []scheme
	points            []*point
	// measures are what the campaign's own report shows first.
	measures []string
	// keepsServers leaves the links inside servers in place. Otherwise all traffic crosses the fabric.
	keepsServers bool
	// timesOnly says that no probe follows packets or lab time, so that the runs can be fast-forwarded.
	timesOnly bool
	// deviations and notes go to each test that shows the experiment.
	deviations []Deviation
	notes      []string
	// refusal is why it cannot run.
	refusal string

	campaign *campaign.Campaign
	missing  []campaign.Run
	// rows are by point and then by scheme.
	rows []row
}

// A point is one case of a campaign.
type point struct {
	// name is also that of its lab, by which a probe knows the point of a run.
	name    string
	traffic []string
	// messages, if any, is a file of flows that is played as a further entry.
	messages *messages
	fault    string
	// settings are lines of YAML that every scheme gets, whatever its own entry says.
	settings []string
	stop     units.Time
	// timed says that the traffic is meant to outlast stop.
	timed bool
	probe func(*engine.Plan) probe
	parameters
}

// parameters are what the tables say of a point. Each experiment uses some.
type parameters struct {
	label   string
	size    units.Bytes
	count   int
	compute units.Time
}

func design(name string, b *bench) *experiment {
	e := &experiment{name: name, schemes: b.schemes, measures: []string{"job_time_ns"}}
	if len(slices.Concat(b.leaves...)) < 2 {
		e.refusal = "a site has only one host; give it two or more"
		return e
	}
	designs[name](b, e)
	return e
}

// only keeps the schemes of a kind, and reports whether there are any.
func (e *experiment) only(k kind) bool {
	if others := k.others(e.schemes); others != "" {
		e.note("Not run on %s, for lack of %s.", others, k.what)
	}
	e.schemes = slices.DeleteFunc(slices.Clone(e.schemes), func(s scheme) bool { return !k.fits(s) })
	if len(e.schemes) == 0 {
		e.refusal = k.lacking()
	}
	return len(e.schemes) > 0
}

func (e *experiment) note(format string, args ...any) {
	e.notes = append(e.notes, fmt.Sprintf(format, args...))
}

// deviate records what is done here in the place of what the draft asks for.
func (e *experiment) deviate(draft, format string, args ...any) {
	e.deviations = append(e.deviations, Deviation{Draft: draft, Here: fmt.Sprintf(format, args...)})
}

// within returns those of the draft's counts that the fabric has hosts for, and records the others.
func (e *experiment) within(counts []int, most int, what string) []int {
	kept := slices.DeleteFunc(slices.Clone(counts), func(n int) bool { return n > most })
	switch {
	case len(kept) == 0:
		e.refusal = fmt.Sprintf("it needs %d %s, and the fabric has hosts for %d", counts[0], what, most)
	case len(kept) < len(counts):
		e.deviate(fmt.Sprintf("up to %d", counts[len(counts)-1]), "up to %d %s, for want of hosts", kept[len(kept)-1], what)
	}
	return kept
}

// files returns the campaign's file and those that it names, by their names.
func (e *experiment) files(b *bench, seeds int) map[string][]byte {
	var text strings.Builder
	line := func(format string, args ...any) { fmt.Fprintf(&text, format+"\n", args...) }
	files := map[string][]byte{}
	line("# Written by gselab benchmark, which replaces it each time. Edit a copy, and run that with gselab campaign.")
	line("format: 1\nname: %s\ndescription: %q\nlab: %s", e.name, e.description, labFile)
	line("schemes: [%s]", joined(e.schemes, func(s scheme) string { return fmt.Sprintf("%q", s.name) }))
	line("seeds: [%s]", joined(sequence(seeds), func(i int) string { return fmt.Sprint(b.lab.Seed + uint64(i)) }))
	line("measures: [%s]", strings.Join(e.measures, ", "))
	if b.plan.Servers.Hosts > 1 && !e.keepsServers {
		line("set: {topology.servers.hosts: 1}")
	}
	line("cases:")
	for _, p := range e.points {
		line("  %[1]s:\n    name: %[1]s\n    stop: %v\n    traffic:", p.name, min(p.stop, units.MaxTime))
		for _, entry := range p.traffic {
			line("      - {%s}", entry)
		}
		if p.messages != nil {
			name := e.name + "." + p.name + ".cm"
			files[name] = p.messages.file(b.hosts)
			line("      - {name: messages, pattern: file, file: %s}", name)
		}
		if p.fault != "" {
			line("    faults: [{%s}]", p.fault)
		}
		if p.timed {
			line("    expect: [%s]", joined(e.schemes, func(s scheme) string { return s.name + ".flows_failed == 0" }))
		}
		for _, s := range e.schemes {
			for _, setting := range p.settings {
				line("    schemes.%s.%s", s.name, setting)
			}
		}
	}
	files[e.name+".yaml"] = []byte(text.String())
	return files
}

func joined[T any](items []T, text func(T) string) string {
	words := make([]string, len(items))
	for i, item := range items {
		words[i] = text(item)
	}
	return strings.Join(words, ", ")
}

func listOf[T any](items []T) string {
	return joined(items, func(item T) string { return fmt.Sprint(item) })
}

// flow is an entry of a lab's traffic.
func flow(from, to int, size units.Bytes) string {
	return fmt.Sprintf("pattern: flow, from: h%d, to: h%d, size: %v", from, to, min(size, largestFlow))
}

// incast is an entry in which each sender has a flow to h0.
func incast(senders []int, size units.Bytes) string {
	return fmt.Sprintf("pattern: incast, from: %s, to: h0, size: %v", hostList(senders), min(size, largestFlow))
}

const largestFlow = 1024 * units.GiB
