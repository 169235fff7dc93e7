package lab

import (
	"bytes"
	"fmt"
	"slices"

	"gselab/orchestrator/internal/engine"
	"gselab/switchd/units"
)

// Traffic is all the traffic entries of a lab, started later by Delay.
type Traffic struct {
	Lab   *Lab
	Delay units.Time
}

// Fault is a fault of a lab, whose times may be changed before it is given to Compose.
type Fault struct {
	engine.Fault
	// entry is nil for an error rate of a topology file.
	entry *fault
}

// Faults returns the lab's faults, in the order of its plans.
func (l *Lab) Faults() []Fault {
	faults := make([]Fault, len(l.faults))
	for i := range faults {
		faults[i].Fault = l.faults[i]
		if i < len(l.file.Faults) {
			faults[i].entry = &l.file.Faults[i]
		}
	}
	return faults
}

// CanBeProbed reports whether a lab file can give the fault the key probed.
func (f *Fault) CanBeProbed() bool {
	takesIt := func(k FaultKind) bool { return k.Name == f.Kind && slices.Contains(k.Takes, "probed") }
	return f.entry != nil && slices.ContainsFunc(faultKinds, takesIt)
}

// Compose returns the lab with another seed, with traffic and faults from itself or from WithEntry, and without expectations.
// The result is only for writing out: it has no plans until that is loaded.
func (l *Lab) Compose(traffic []Traffic, faults []Fault, stop units.Time, seed uint64) *Lab {
	c := loader{Lab: &Lab{Name: l.Name, Schemes: l.Schemes, file: l.file}, source: &source{inputs: map[string][]byte{}}}
	c.file.Traffic, c.file.Faults, c.file.Stop, c.file.Seed = nil, nil, stop, seed
	if c.file.Topology.File != "" {
		c.source.adopt(&c.file.Topology.File, l)
	}
	for _, t := range traffic {
		for _, w := range t.Lab.file.Traffic {
			if w.After == "" { // otherwise it counts from the end of an entry that is delayed already
				w.At += t.Delay
			}
			for _, name := range w.Files() {
				c.source.adopt(name, t.Lab)
			}
			c.file.Traffic = append(c.file.Traffic, w)
		}
	}
	for _, f := range faults {
		if f.entry != nil {
			c.file.Faults = append(c.file.Faults, f.asEntry())
		}
	}
	c.keepInputs()
	return c.Lab
}

// adopt takes in a file that a lab names. It changes the name if another file has that.
func (s *source) adopt(name *string, from *Lab) {
	data := from.inputs[*name]
	for {
		if known, taken := s.inputs[*name]; !taken || bytes.Equal(known, data) {
			s.inputs[*name] = data
			return
		}
		*name = fmt.Sprintf("other/%s", *name) // keepInputs numbers files with the same last name
	}
}

func (f *Fault) asEntry() fault {
	entry := *f.entry
	entry.At, entry.For, entry.Probed = timeRange{f.At, f.At}, timeRange{}, f.Met.Probed
	if f.Until < units.Never {
		entry.For = timeRange{f.Until - f.At, f.Until - f.At}
	}
	return entry
}
