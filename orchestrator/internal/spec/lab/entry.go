package lab

import (
	"errors"
	"path/filepath"
	"reflect"
	"regexp"
	"slices"
	"strings"

	"gselab/orchestrator/internal/engine"
	"gselab/switchd"
	"gselab/switchd/config/document"
	"gselab/switchd/device"
	"gselab/traffic"
)

// The lists of a lab file that WithEntry fills.
const (
	TrafficList = "traffic"
	FaultList   = "faults"
)

var entryPlace = regexp.MustCompile(`(?m)^(--set \w+\.0\.|entry:1: \w+(\.[\w-]+)?(\.|: ))`)

// Held is the traffic that a running lab has already.
type Held struct {
	// Groups are the names in use. An entry that has one of them gets a number after it.
	Groups []string
	// Extent is all that takes memory. An entry that does not fit beside it is refused before its flows are made.
	traffic.Extent
}

// WithEntry returns the lab with one entry of a list in place of all its traffic
// and faults. The words are of the form KEY=VALUE, and paths in them are relative to dir.
func (l *Lab) WithEntry(list string, words []string, dir string, seed uint64, held Held) (*Lab, error) {
	root, err := document.Parse("entry", []byte(list+": [{}]"))
	if err != nil {
		return nil, err
	}
	for _, word := range words {
		if key, _, paired := strings.Cut(word, "="); !paired || key == "" {
			root.Flag(word).Problemf("write KEY=VALUE, such as size=1MB or link=leaf0-spine0")
		} else {
			root.Set(list + ".0." + word)
		}
	}
	with := *l
	with.Seed, with.Warnings, with.flows, with.scripts, with.collectives, with.faults = seed, nil, nil, nil, nil, nil
	with.programs, with.file.Traffic, with.file.Faults = nil, nil, nil
	root.Overlay(&with.file)
	entry := loader{Lab: &with, root: root, source: &source{name: filepath.Join(dir, "entry")}, wired: true, held: held}
	switch {
	case list != TrafficList:
		entry.resolveFaults()
		entry.warnOfBriefFaults()
	case len(with.file.Traffic) > 0 && with.file.Traffic[0].After != "":
		root.Child(list).Items()[0].At("after").Problemf("an entry cannot wait for one that a lab is playing already; " +
			"put both in the lab file, or give this one after `gselab traffic --wait` has returned")
	default:
		entry.resolveTraffic()
		entry.checkPairs()
		entry.checkOperations()
	}
	if err := root.Err(); err != nil {
		return nil, errors.New(entryPlace.ReplaceAllString(err.Error(), ""))
	}
	if with.tooLarge != nil {
		return nil, with.tooLarge
	}
	with.inputs = entry.source.inputs
	for i, warning := range with.Warnings {
		with.Warnings[i] = entryPlace.ReplaceAllString(warning, "")
	}
	return &with, nil
}

// checkOperations refuses an entry that some scheme's transport cannot carry, as a lab file with it would be refused.
func (l *loader) checkOperations() {
	other := slices.IndexFunc(l.flows, func(f traffic.Flow) bool { return f.Operation != device.Write })
	if other < 0 || l.root.Err() != nil {
		return
	}
	survey := engine.Survey(l.routed, l.flows[other:other+1])
	for i := range l.Schemes {
		for _, p := range survey.Check(&l.Schemes[i].Settings) {
			if p.Key == "transport" && !p.Warning {
				l.root.Child(TrafficList).Items()[0].Problemf("%s (scheme %s)", p.Message, l.Schemes[i].Name)
			}
		}
	}
}

// WithSeed returns the lab with the flows of another seed. Its faults stay as they were drawn.
func (l *Lab) WithSeed(seed uint64) (*Lab, error) {
	with := *l
	drawn := loader{Lab: &with}
	env := traffic.Environment{HostRates: drawn.hostRates(), Rails: drawn.rails(), Servers: l.graph.Servers}
	env.ReadFile = func(name string) ([]byte, error) { return l.inputs[name], nil }
	// The links that its files take out are gone already.
	env.HostNumbers, env.RemoveUplink = l.graph.HostNumbers, func(int, int) error { return nil }
	made, err := traffic.Make(slices.Clone(l.file.Traffic), env, seed)
	if err != nil {
		return nil, err
	}
	if slices.ContainsFunc(made.Flows, func(f traffic.Flow) bool { return !f.InServer && !switchd.Reaches(l.routed, f.Src, f.Dst) }) {
		return nil, errors.New("a flow has no path")
	}
	with.Seed, with.file.Seed = seed, seed
	with.setTraffic(made)
	return &with, nil
}

// EntryKeys returns the keys of an entry of a list.
func EntryKeys(list string) []document.Key {
	if list == TrafficList {
		return document.Keys(reflect.TypeFor[traffic.Workload]())
	}
	return document.Keys(reflect.TypeFor[fault]())
}
