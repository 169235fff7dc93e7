package lab

import (
	"errors"
	"path/filepath"
	"reflect"
	"regexp"
	"strings"

	"gselab/orchestrator/internal/spec/document"
	"gselab/traffic"
)

// The lists of a lab file that WithEntry fills.
const (
	TrafficList = "traffic"
	FaultList   = "faults"
)

var entryPlace = regexp.MustCompile(`(?m)^(--set \w+\.0\.|entry:1: \w+(\.[\w-]+)?(\.|: ))`)

// WithEntry returns the lab with one entry of a list in place of all its traffic
// and faults. The words are of the form KEY=VALUE, and paths in them are relative to dir.
// Traffic whose name is among those in use gets a number after it.
func (l *Lab) WithEntry(list string, words []string, dir string, seed uint64, inUse ...string) (*Lab, error) {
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
	with.file.Traffic, with.file.Faults = nil, nil
	root.Overlay(&with.file)
	entry := loader{Lab: &with, root: root, source: &source{name: filepath.Join(dir, "entry")}, wired: true, groupsInUse: inUse}
	if list == TrafficList {
		entry.resolveTraffic()
		entry.checkPairs()
	} else {
		entry.resolveFaults()
	}
	if err := root.Err(); err != nil {
		return nil, errors.New(entryPlace.ReplaceAllString(err.Error(), ""))
	}
	with.inputs = entry.source.inputs
	for i, warning := range with.Warnings {
		with.Warnings[i] = entryPlace.ReplaceAllString(warning, "")
	}
	return &with, nil
}

// EntryKeys returns the keys of an entry of a list.
func EntryKeys(list string) []document.Key {
	if list == TrafficList {
		return document.Keys(reflect.TypeFor[traffic.Workload]())
	}
	return document.Keys(reflect.TypeFor[fault]())
}
