package main

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"gselab/orchestrator/internal/study/chaos"
	"gselab/switchd/frame"
	"gselab/switchd/units"
)

// A sketch is a lab in a form that is easy to draw and to shrink. What is zero is left to the lab's defaults.
type sketch struct {
	seed                 uint64
	tiers                []tier
	rails, leavesPerHost int
	gsos                 bool
	servers              servers
	// odd, unless its rate is zero, is the cable of the last host.
	odd             cable
	buffer, payload units.Bytes
	keys            []key
	traffic         []entry
	faults          chaos.Schedule
	stop            units.Time
}

// A tier is an entry of topology.tiers.
type tier struct {
	down, up, parallel int
	cable
}

type cable struct {
	rate  units.Rate
	delay units.Time
}

func (s sketch) clone() sketch {
	s.tiers, s.traffic, s.faults = slices.Clone(s.tiers), slices.Clone(s.traffic), slices.Clone(s.faults)
	s.keys = slices.Clone(s.keys)
	return s
}

func (s sketch) hosts() int {
	hosts := 1
	for _, t := range s.tiers {
		hosts *= t.down
	}
	return hosts / max(1, s.leavesPerHost)
}

func (s sketch) leaves() int {
	leaves := 1
	for _, t := range s.tiers[1:] {
		leaves *= t.down
	}
	return leaves
}

// oversubscription is that of the narrowest cut, over all the tiers below it.
func (s sketch) oversubscription() float64 {
	worst, ratio := 1.0, 1.0
	for i, above := range s.tiers[1:] {
		t := s.tiers[i]
		ratio *= float64(t.down*t.parallel) * float64(t.rate) / (float64(t.up*above.parallel) * float64(above.rate))
		worst = max(worst, ratio)
	}
	return worst
}

func (s sketch) packetSize() units.Bytes {
	if s.payload == 0 {
		return frame.MaxPayload
	}
	return s.payload
}

// mapping is a YAML mapping on one line.
type mapping []string

func (m *mapping) add(key string, value any) { *m = append(*m, fmt.Sprintf("%s: %v", key, value)) }

func (m *mapping) addIf(given bool, key string, value any) {
	if given {
		m.add(key, value)
	}
}

func (m mapping) String() string { return "{" + strings.Join(m, ", ") + "}" }

func (c cable) addTo(m *mapping) {
	m.add("rate", c.rate)
	m.add("delay", c.delay)
}

// text is the lab file. A pattern that reads a file finds it under the lab's name.
func (s sketch) text(name string, schemes ...string) string {
	var b strings.Builder
	line := func(given bool, format string, args ...any) {
		if given {
			fmt.Fprintf(&b, format+"\n", args...)
		}
	}
	line(true, "topology:\n  tiers:")
	for _, t := range s.tiers {
		var m mapping
		m.add("down", t.down)
		m.addIf(t.up > 0, "up", t.up)
		m.addIf(t.parallel > 1, "parallel", t.parallel)
		t.addTo(&m)
		line(true, "    - %v", m)
	}
	line(s.rails > 1, "  rails: %d", s.rails)
	line(s.leavesPerHost > 1, "  leaves_per_host: %d", s.leavesPerHost)
	line(s.servers.hosts > 0, "  servers: {hosts: %d, rate: %v, delay: %v}", s.servers.hosts, s.servers.rate, s.servers.delay)
	line(s.gsos, "  gsos: true")
	line(s.odd.rate > 0, "  overrides: [{node: h%d, rate: %v, delay: %v}]", s.hosts()-1, s.odd.rate, s.odd.delay)
	line(s.buffer > 0, "switch: {buffer: %v}", s.buffer)
	line(s.payload > 0, "nic: {payload: %d}", s.payload)
	for _, section := range sections(s.keys) {
		line(true, "%s", section)
	}
	line(true, "schemes: [%s]\ntraffic:", strings.Join(schemes, ", "))
	for _, e := range s.traffic {
		line(true, "  - %v", e.keys(s, name))
	}
	line(len(s.faults) > 0, "faults:")
	for _, f := range s.faults {
		line(true, "  - %v", f)
	}
	line(true, "seed: %d\nstop: %v\naudit: true", s.seed, s.stop)
	return b.String()
}

// write makes NAME.yaml in a folder, with the file that the traffic reads, if any, and returns the lab's path.
func (s sketch) write(dir, name, comment string, schemes ...string) (string, error) {
	if i := slices.IndexFunc(s.traffic, entry.readsFile); i >= 0 {
		file, text := s.traffic[i].file(s, name)
		if err := os.WriteFile(filepath.Join(dir, file), []byte(text), 0o666); err != nil {
			return "", err
		}
	}
	path := filepath.Join(dir, name+".yaml")
	text := fmt.Sprintf("# %s\n%s", strings.Join(strings.Fields(comment), " "), s.text(name, schemes...))
	return path, os.WriteFile(path, []byte(text), 0o666)
}
