package live

import (
	"slices"

	"gselab/orchestrator/internal/engine"
	"gselab/orchestrator/internal/spec/lab"
	"gselab/switchd/node"
	"gselab/switchd/units"
)

// fault is one that the present devices have been given. If it was ended before it began, it begins at units.Never.
type fault struct {
	id int
	lab.Fault
	// began is the lab time of its beginning, which may be before the devices were made.
	began units.Time
	// age is how long it was in force on earlier devices.
	age units.Time
}

func later(t, by units.Time) units.Time {
	if t == units.Never {
		return t
	}
	return t + by
}

func (f *fault) shift(by units.Time) {
	f.At, f.Until, f.Met.At, f.Met.Until = later(f.At, by), later(f.Until, by), later(f.Met.At, by), later(f.Met.Until, by)
}

// end ends the fault at a time, or keeps it from beginning.
func (f *fault) end(at units.Time) {
	if f.At >= at {
		f.At, f.Until, f.Met.At, f.Met.Until = units.Never, units.Never, units.Never, units.Never
		return
	}
	at = max(at, f.At+units.Nanosecond) // the shortest in a lab file
	f.Until, f.Met.Until = min(f.Until, at), min(f.Met.Until, at)
}

func (f *fault) withdrawn() bool { return f.At == units.Never }

// isOutage says that the fault takes a link's carrier away.
func (f *fault) isOutage() bool {
	return f.Met.Kind == node.LinkDown || f.Met.Kind == node.Flap || f.Met.Kind == node.NodeDown
}

// keepsCarrier says that some end of the fault's links can learn of it only by keep-alives.
func (f *fault) keepsCarrier() bool { return !f.isOutage() || f.From != nil }

// inLabTime is for devices that were made at the lab time origin.
func (f fault) inLabTime(origin units.Time) Fault {
	f.shift(origin)
	f.At = f.began
	return Fault{f.id, f.Fault.Fault}
}

// faultList has a lab's faults since its last restart.
type faultList struct {
	// given is in the order in which the present devices got them, on which their random streams depend.
	given []fault
	// over has the earlier ones, in lab time.
	over   []engine.Fault
	lastID int
}

// add numbers faults whose times count from at, and returns them.
func (l *faultList) add(faults []lab.Fault, at, origin units.Time) []fault {
	for _, f := range faults {
		l.lastID++
		added := fault{id: l.lastID, Fault: f, began: origin + at + f.At}
		added.shift(at)
		l.given = append(l.given, added)
	}
	return l.given[len(l.given)-len(faults):]
}

// lastEnd returns when the faults that end are over.
func (l *faultList) lastEnd() (last units.Time) {
	for i := range l.given {
		if until := l.given[i].Until; until < units.Never {
			last = max(last, until)
		}
	}
	return last
}

// carried returns the faults that last beyond a time, in the times of new devices on which that moment is start.
// What is still to come keeps its distance from it. A fault in force begins as long before it as the devices need.
func (l *faultList) carried(from units.Time, t timing) (carried []fault, start units.Time) {
	carried = slices.DeleteFunc(slices.Clone(l.given), func(f fault) bool { return f.withdrawn() || f.Until <= from })
	leads := make([]units.Time, len(carried))
	for i := range carried {
		if f := &carried[i]; f.At <= from {
			age := f.age + from - f.At
			leads[i] = t.lead(f, age)
			f.age = max(0, age-leads[i])
			start = max(start, leads[i])
		}
	}
	start += t.boot
	for i := range carried {
		f := &carried[i]
		f.shift(start - from)
		switch at := start - leads[i]; {
		case f.At > start:
		case f.Until == units.Never:
			f.shift(at - f.At)
		default:
			f.At, f.Met.At, f.Met.Until = at, at, max(f.Met.Until, at+units.Nanosecond)
		}
	}
	return carried, start
}

// renew replaces the faults of devices that were made at origin, and have run until now, by those of the next.
func (l *faultList) renew(next []fault, origin, now units.Time) {
	for _, f := range l.given {
		goesOn := slices.ContainsFunc(next, func(n fault) bool { return n.id == f.id })
		if !goesOn && f.At < now {
			f.end(now)
			l.over = append(l.over, f.inLabTime(origin).Fault)
		}
	}
	l.given = next
	for i := range l.given {
		if f := &l.given[i]; f.began >= origin+now {
			f.began = origin + now + f.At
		}
	}
}

// restart begins the list anew at lab time zero.
func (l *faultList) restart(faults []fault) {
	l.given, l.over = slices.Clone(faults), nil
	for i := range l.given {
		l.given[i].began = l.given[i].At
	}
}

func (l *faultList) history(origin units.Time) []engine.Fault {
	all := slices.Clone(l.over)
	for _, f := range l.given {
		if !f.withdrawn() {
			all = append(all, f.inLabTime(origin).Fault)
		}
	}
	return all
}

func (l *faultList) active(origin, now units.Time) (active []Fault) {
	for _, f := range l.given {
		if !f.withdrawn() && now < f.Until {
			active = append(active, f.inLabTime(origin))
		}
	}
	return active
}

// planned returns faults as a plan has them.
func planned(faults []fault) (all []engine.Fault) {
	for i := range faults {
		all = append(all, faults[i].Fault.Fault)
	}
	return all
}

// written returns faults as a lab file with this stop must list them to repeat their effect. A random fault's stream is numbered
// by its place among those of its link, so one that was withdrawn keeps its place before such a fault, at the end of time.
func written(faults []fault, stop units.Time) (all []fault) {
	for i, f := range faults {
		dependsOnIt := func(after fault) bool {
			isRandom := after.Met.Kind == node.Loss || after.Met.Kind == node.Corruption || after.Met.Jitter > 0
			return isRandom && !after.withdrawn() && slices.Equal(after.Links, f.Links)
		}
		if f.Met.Until < stop { // a flap ends at the stop that held when it was given
			f.Until = f.Met.Until
		}
		if !f.withdrawn() {
			all = append(all, f)
		} else if !f.isOutage() && slices.ContainsFunc(faults[i+1:], dependsOnIt) {
			f.At, f.Met.At = units.MaxTime, units.MaxTime
			all = append(all, f)
		}
	}
	return all
}
