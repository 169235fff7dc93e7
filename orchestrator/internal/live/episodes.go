package live

import (
	"context"
	"slices"
	"strings"

	"gselab/switchd/units"
)

// episodes are the few that a lab remembers, some of which may be the same.
type episodes struct {
	latest *episode
	// finished is the last to have run to its end, and kept the one from before the last change of settings. Either may be nil.
	finished, kept *episode
	// assignments are all the changes of settings, in order.
	assignments []string
	// idleSince is when an episode last ended on the present devices, or is zero.
	idleSince units.Time
	// measuring is nil, or is closed once the costs of all episodes are known.
	measuring <-chan struct{}
}

// add makes an episode the latest. It begins at a lab time.
func (all *episodes) add(e *episode, origin units.Time) {
	e.number, e.origin, e.assignments = 1, origin, len(all.assignments)
	if all.latest != nil {
		e.number += all.latest.number
	}
	all.latest = e
}

// observe takes in the step that has just ended.
func (all *episodes) observe(ctx context.Context, from *fabrics) error {
	e := all.latest
	if !e.open() {
		return nil
	}
	if err := e.observe(ctx, from); err != nil || e.open() {
		return err
	}
	all.finished, all.idleSince, all.measuring = e, from.now, e.measure(ctx, all.measuring)
	return nil
}

// find returns nil if the episode is forgotten.
func (all *episodes) find(number int) *episode {
	for _, e := range []*episode{all.latest, all.finished, all.kept} {
		if e != nil && e.number == number {
			return e
		}
	}
	return nil
}

// keep notes a change of settings. It keeps the latest episode or, if that was only playing a finished one again, that one.
func (all *episodes) keep(assignments []string) {
	all.kept, all.assignments = all.latest, append(all.assignments, assignments...)
	if all.finished != nil && all.finished.playsSame(all.latest) {
		all.kept = all.finished
	}
}

// toSave returns the latest episode or, if that only repeats a finished one with the same settings, that one.
func (all *episodes) toSave() *episode {
	if e := all.finished; e != nil && e.assignments == all.latest.assignments && e.playsSame(all.latest) {
		return e
	}
	return all.latest
}

// changed says how the latest episode differs from the kept one.
func (all *episodes) changed() string {
	var changes []string
	for _, assignment := range all.assignments[all.kept.assignments:] {
		key, _, _ := strings.Cut(assignment, "=")
		changes = slices.DeleteFunc(changes, func(earlier string) bool { return strings.HasPrefix(earlier, key+"=") })
		changes = append(changes, assignment)
	}
	if !all.latest.playsSame(all.kept) {
		changes = append(changes, "other traffic or faults")
	}
	return strings.Join(changes, ", ")
}
