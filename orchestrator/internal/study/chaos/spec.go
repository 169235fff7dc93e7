package chaos

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"slices"

	"gselab/orchestrator/internal/engine"
	"gselab/switchd/config/document"
	"gselab/switchd/config/spelling"
	"gselab/switchd/units"
)

// Spec is the chaos section of a campaign file.
type Spec struct {
	Schedules int             `yaml:"schedules" min:"1" max:"10000" help:"Fault schedules to draw."`
	Faults    int             `yaml:"faults" min:"1" max:"64" help:"Most faults in a schedule."`
	Kinds     []string        `yaml:"kinds" help:"Kinds of fault to draw from; all by default."`
	Shortest  units.Time      `yaml:"shortest" min:"1ns" max:"240s" help:"Least time that a fault lasts."`
	Longest   units.Time      `yaml:"longest" min:"1ns" max:"240s" help:"Most time that a fault lasts, if it ends."`
	Lasting   *units.Fraction `yaml:"lasting" min:"0%" max:"100%" help:"Share of the faults that never end."`
}

// Resolve fills in the defaults, and notes problems on the section that s was decoded from.
func (s *Spec) Resolve(section *document.Node) {
	s.Schedules, s.Faults = cmp.Or(s.Schedules, 100), cmp.Or(s.Faults, 4)
	s.Longest = cmp.Or(s.Longest, max(s.Shortest, units.Millisecond))
	s.Shortest = cmp.Or(s.Shortest, min(s.Longest, 5*units.Microsecond))
	s.Lasting = cmp.Or(s.Lasting, new(units.Fraction(0.1)))
	if s.Shortest > s.Longest {
		section.At("shortest").Problemf("shortest is above the longest of %v; swap them", s.Longest)
	}
	known := slices.Sorted(maps.Keys(kinds))
	for i, entry := range section.Child("kinds").Items() {
		if name, ok := spelling.Match(s.Kinds[i], known); ok {
			s.Kinds[i] = name
		} else {
			entry.Problemf("%v", spelling.Unknown("kind of fault", s.Kinds[i], known))
		}
	}
}

// Identity is all that decides the schedule of a lab. It is empty without chaos.
func (s *Spec) Identity() string {
	if s == nil {
		return ""
	}
	return fmt.Sprintln(s.Faults, s.Kinds, s.Shortest, s.Longest, *s.Lasting)
}

// Suits refuses a kind that has no target in a plan.
func (s *Spec) Suits(plan *engine.Plan) error {
	if s != nil && !plan.Nodes[0].Managed && slices.ContainsFunc(s.Kinds, func(name string) bool { return kinds[name].target == controller }) {
		return errors.New("the lab has no GSOS for chaos to take down; add topology.gsos, or remove gsos-down from the kinds")
	}
	return nil
}
