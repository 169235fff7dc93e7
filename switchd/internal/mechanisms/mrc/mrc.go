// Package mrc is the Multipath Reliable Connection, as far as it is public: a transport with the headers of
// package wire, and the set of entropies that its queue pairs rotate through.
package mrc

import (
	"gselab/switchd/device"
	"gselab/switchd/internal/mechanisms/mrc/wire"
	"gselab/switchd/internal/uec"
	"gselab/switchd/internal/unordered"
	"gselab/switchd/mechanism"
)

// Settings are the section mrc.
type Settings struct {
	Entropies int `yaml:"entropies" min:"1" max:"4096" tune:"32..512" help:"Entropy values that a queue pair rotates through, rounded up to as many for each of the host's links."`
	Skip      int `yaml:"skip" min:"0" max:"255" tune:"1..16" assumed:"1..16" help:"Turns that an entropy sits out after a mark or a trim."`
}

var settings = device.NewSection("mrc", Settings{Entropies: 128, Skip: 4})

func init() {
	const summary = "MRC: RoCE's WRITE, placed out of order, with selective ACKs and trimming in the switches"
	mechanism.Register(unordered.Describe("mrc", summary, wire.Format{}, func(mechanism.Traits) int { return wire.HeaderBytes }))
	mechanism.Register(mechanism.Description{
		Axis:        mechanism.PathChoice,
		Name:        "entropy-set",
		Summary:     "MRC's rotation through a set of entropies, which skips a congested one and replaces one that loses",
		Settings:    settings,
		Counters:    uec.Group,
		Traits:      mechanism.Reorders | mechanism.MarksPickPaths,
		PathChooser: newChooser,
	})
}
