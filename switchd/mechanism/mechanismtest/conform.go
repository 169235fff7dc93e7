package mechanismtest

import (
	"cmp"
	"fmt"
	"slices"
	"testing"

	"gselab/switchd"
	"gselab/switchd/device"
	"gselab/switchd/frame"
	"gselab/switchd/internal/fabrictest"
	"gselab/switchd/mechanism"
	"gselab/switchd/units"
)

// Conform runs a scheme through an incast, a permutation, a link failure and lost frames, and holds it to these rules:
//
//	settings     the scheme's checks accept it, and every added section and group of counters is in a description
//	books        every flow completes, no frame is lost track of, and no memory or credit is kept afterwards
//	determinism  two runs send the same bytes at the same times, in whatever order the nodes run
//	codec        frames that are encoded and decoded at every hop, as in containers, give the run of virtual time
//	traits       it drops nothing if it is Lossless, and keeps order unless it Reorders or MayReorder
//	frames       every kind of frame that it adds is in its description
//	allocation   it allocates no memory per packet
//
// It counts the whole program's allocations, so no other test may run in parallel.
func Conform(t *testing.T, s *device.Settings) {
	t.Helper()
	for _, r := range rules {
		// A scheme that breaks one rule would break the later ones for the same reason.
		if !t.Run(r.name, func(t *testing.T) { r.check(t, s) }) {
			return
		}
	}
}

type rule struct {
	name  string
	check func(fabrictest.T, *device.Settings)
}

var rules = []rule{
	{"settings", checkSettings},
	{"books", checkBooks},
	{"determinism", checkDeterminism},
	{"codec", checkCodec},
	{"traits", checkTraits},
	{"frames", checkFrames},
	{"allocation", checkAllocation},
}

func checkSettings(t fabrictest.T, s *device.Settings) {
	for _, p := range switchd.Check(s) {
		if !p.Warning {
			t.Fatalf("%s: %s", p.Key, p.Message)
		}
	}
	if key := undescribed(device.AddedSettings{}.Keys(), device.AddedCounters{}.Keys()); key != "" {
		t.Fatalf("no mechanism has the settings or counters %q; set Settings and Counters in its Description", key)
	}
}

// undescribed returns the first of these keys that is in no description, or "".
func undescribed(sections, groups []string) string {
	for _, axis := range mechanism.Axes() {
		for _, d := range mechanism.Registered(axis) {
			sections = slices.DeleteFunc(sections, func(key string) bool { return d.Settings != nil && d.Settings.Key() == key })
			groups = slices.DeleteFunc(groups, func(key string) bool { return d.Counters != nil && d.Counters.Key() == key })
		}
	}
	return cmp.Or(slices.Concat(sections, groups)...)
}

func checkBooks(t fabrictest.T, s *device.Settings) {
	for _, c := range scenarios {
		f := c.build(t, s)
		f.NoCodec = true
		f.Finish(timeLimit)
		f.Lose = nil
		for wait := 10 * units.Microsecond; leak(f, s) != ""; wait *= 2 {
			if wait > timeLimit {
				t.Fatalf("long after %s, %s", c.name, leak(f, s))
			}
			f.RunUntil(f.Now + wait)
		}
	}
}

// leak says what a node still keeps, or returns "".
func leak(f *fabrictest.Fabric, s *device.Settings) string {
	for _, spec := range f.Specs {
		c := f.Counters(spec.Name)
		if c.BufferBytes != 0 {
			return fmt.Sprintf("%s holds %d bytes of its buffer; send on or discard every frame that it has admitted", spec.Name, c.BufferBytes)
		}
		if kept := switchd.Leak(s, c); kept != "" {
			return spec.Name + " " + kept
		}
	}
	return ""
}

func checkDeterminism(t fabrictest.T, s *device.Settings) {
	for _, c := range scenarios {
		first, second := c.build(t, s), c.build(t, s)
		first.NoCodec, second.NoCodec, second.Backwards = true, true, true
		if difference := record(first).differenceFrom(record(second)); difference != "" {
			t.Fatalf("two runs of %s differ: %s; keep no state in package variables, draw only from Chassis.Random, and do not range over a map",
				c.name, difference)
		}
	}
}

func checkCodec(t fabrictest.T, s *device.Settings) {
	for _, c := range scenarios {
		virtual, encoded := c.build(t, s), c.build(t, s)
		virtual.NoCodec = true
		if difference := record(virtual).differenceFrom(record(encoded)); difference != "" {
			t.Fatalf("%s goes otherwise once frames cross the links as bytes: %s; read only those fields of a frame that its kind carries",
				c.name, difference)
		}
	}
}

func checkTraits(t fabrictest.T, s *device.Settings) {
	scheme := mechanism.Resolve(s)
	for _, c := range scenarios {
		if c.faulty {
			continue
		}
		f := c.build(t, s)
		f.Finish(timeLimit)
		_, isLeftOut := switchd.LeftOut(s, frame.DataPriority, flowSize)
		if drops := f.Drops(); drops > 0 && scheme.Has(mechanism.Lossless) && !isLeftOut {
			t.Fatalf("%d frames were dropped in %s, though the scheme is Lossless", drops, c.name)
		}
		if early := f.OutOfOrder(); early > 0 && !c.overloads && !scheme.Has(mechanism.Reorders|mechanism.MayReorder) {
			t.Fatalf("%d packets came out of order in %s; give the mechanism the trait Reorders or MayReorder", early, c.name)
		}
	}
}

func checkFrames(t fabrictest.T, s *device.Settings) {
	var described []frame.Kind
	for _, d := range mechanism.Resolve(s).Mechanisms {
		described = append(described, d.Frames...)
	}
	common := []frame.Kind{frame.RoCE, frame.Routes, frame.RoutesAck, frame.Probe}
	for _, c := range scenarios {
		for _, sent := range record(c.build(t, s)) {
			if !slices.Contains(described, sent.kind) && !slices.Contains(common, sent.kind) {
				t.Fatalf("frames of the kind %s were sent in %s; list it in Description.Frames", sent.kind.Name(), c.name)
			}
		}
	}
}

func checkAllocation(t fabrictest.T, s *device.Settings) {
	const warmUp, span = 2 * units.Millisecond, 2 * units.Millisecond
	// Tables and free lists may still grow now and then.
	const framesPerAllocation = 100
	f := twoTiers(t, s)
	for src := range hosts {
		f.Flow(src, (src/2*2+hosts/2)%hosts, units.GB) // two to one, across the spines
	}
	var frames float64
	f.Lose = func(fabrictest.Hop) bool {
		frames++
		return false
	}
	f.RunUntil(warmUp)
	allocations := testing.AllocsPerRun(1, func() {
		frames = 0
		f.RunUntil(f.Now + span)
	})
	if allocations*framesPerAllocation > frames {
		t.Fatalf("%.0f allocations for %.0f frames; make what a packet needs once, in the constructor, and use it again", allocations, frames)
	}
}
