package live

import (
	"cmp"
	"context"
	"slices"
	"strings"

	"gselab/switchd/units"
	"gselab/traffic"
)

// episodes are the few that a lab remembers, some of which may be the same.
type episodes struct {
	latest *episode
	// finished is the last to have run to its end. kept is the one that the last change of settings played again, as replay.
	// Any of them may be nil.
	finished, kept, replay *episode
	// chosen is the one that the user last had a hand in, which a loop's rounds do not replace. It may be nil.
	chosen *episode
	played played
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

// post is that of the latest episode.
func (all *episodes) post(postings ...posting) []traffic.Script {
	return all.latest.post(&all.played, postings)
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

func (all *episodes) remembered() (distinct []*episode) {
	for _, e := range []*episode{all.latest, all.finished, all.kept, all.replay, all.chosen} {
		if e != nil && !slices.Contains(distinct, e) {
			distinct = append(distinct, e)
		}
	}
	return distinct
}

// extent returns all the traffic that takes memory.
func (all *episodes) extent() traffic.Extent {
	sum := all.latest.from.extent
	for _, e := range all.remembered() {
		sum = sum.Plus(e.extent)
	}
	return sum
}

// find returns nil if the episode is forgotten.
func (all *episodes) find(number int) *episode {
	for _, e := range all.remembered() {
		if e.number == number {
			return e
		}
	}
	return nil
}

// noteTraffic notes that the user has given the latest episode traffic.
func (all *episodes) noteTraffic() { all.latest.byHand, all.chosen = true, all.latest }

// noteFault notes that the user has added or ended a fault. In a round of a loop, that does not outrank traffic of their own.
func (all *episodes) noteFault() {
	if all.chosen != nil && all.chosen.byHand {
		return
	}
	if all.chosen = nil; all.latest.open() {
		all.chosen = all.latest
	}
}

// noteReplay notes that the latest episode plays the kept one again.
func (all *episodes) noteReplay() {
	all.latest.byHand, all.replay, all.chosen = all.kept.byHand, all.latest, all.latest
}

// keep notes a change of settings, after which an episode is played again.
func (all *episodes) keep(e *episode, assignments []string) {
	all.kept, all.assignments = e, append(all.assignments, assignments...)
}

// toRepeat returns the chosen episode, or else the latest. If that has not ended and only repeats one that has, it returns that one.
func (all *episodes) toRepeat() *episode {
	e := cmp.Or(all.chosen, all.latest)
	switch last := all.finished; {
	case e.complete():
	case e == all.replay && all.kept.complete() && e.playsSame(all.kept):
		return all.kept
	case last != nil && !e.byHand && !last.byHand && e.hasFaultsOf(last):
		return last
	}
	return e
}

// toSave is toRepeat, but for an episode with other settings.
func (all *episodes) toSave() *episode {
	if e := all.toRepeat(); e.assignments == len(all.assignments) {
		return e
	}
	return cmp.Or(all.chosen, all.latest)
}

// changed says how the replay differs from the kept one.
func (all *episodes) changed() string {
	var changes []string
	for _, assignment := range all.assignments[all.kept.assignments:] {
		key, _, _ := strings.Cut(assignment, "=")
		changes = slices.DeleteFunc(changes, func(earlier string) bool { return strings.HasPrefix(earlier, key+"=") })
		changes = append(changes, assignment)
	}
	if !all.replay.playsSame(all.kept) {
		changes = append(changes, "other traffic or faults")
	}
	return strings.Join(changes, ", ")
}
