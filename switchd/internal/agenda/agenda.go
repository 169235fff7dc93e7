// Package agenda orders a fixed set of numbered slots by their due times.
package agenda

import (
	"gselab/switchd/internal/prefetch"
	"gselab/switchd/units"
)

const (
	slotBits = 16
	// Slots is the number of slots that an agenda can have.
	Slots = 1 << slotBits

	latest = units.Time(1)<<(64-slotBits) - 1
	empty  = ^uint64(0)
)

// Agenda is a tournament tree over keys of time and slot, so that an update is
// a short loop with no unpredictable branch, and ties go to the lower slot.
type Agenda struct {
	// first is the winner of match 0.
	first uint64
	// Place k is entrant k%4 of match k/4. It has the winner of match k+1, or from firstSlot on the key of a slot.
	matches   []match
	firstSlot uint
	// base is the time from which the keys count.
	base units.Time
}

// A match of four makes the tree half as deep as one of two.
type match [4]uint64

// New returns an empty agenda with room for this many slots. It grows if needed.
func New(slots int) Agenda {
	var a Agenda
	a.resize(slots)
	return a
}

func (a *Agenda) resize(slots int) {
	if slots > Slots {
		panic("agenda: too many slots")
	}
	old := *a
	var firstSlot uint
	for room := 4; room < slots; room *= 4 {
		firstSlot += uint(room)
	}
	*a = Agenda{first: empty, matches: make([]match, (int(firstSlot)+slots+3)/4), firstSlot: firstSlot, base: old.base}
	for i := range a.matches {
		a.matches[i] = match{empty, empty, empty, empty}
	}
	for k := old.firstSlot; k < 4*uint(len(old.matches)); k++ {
		a.Advance(int(k-old.firstSlot), old.base+units.Time(old.matches[k/4][k%4]>>slotBits))
	}
}

// Set makes slot due at the given time. A time more than units.MaxTime past the base never comes.
func (a *Agenda) Set(slot int, at units.Time) {
	k := a.firstSlot + uint(slot)
	if k/4 >= uint(len(a.matches)) {
		a.grow(slot, at)
		return
	}
	key, matches := keyOf(slot, at-a.base), a.matches
	for {
		m := &matches[k/4]
		m[k%4] = key
		key = min(key, min(m[k%4^1], m[k%4^2], m[k%4^3]))
		if k < 4 {
			break
		}
		k = k/4 - 1
	}
	a.first = key
}

// grow is Set for a slot that there is no room for. It makes room for some more.
func (a *Agenda) grow(slot int, at units.Time) {
	a.resize(max(slot+1, min(slot+slot/4, Slots)))
	a.Advance(slot, at)
}

func keyOf(slot int, at units.Time) uint64 { return uint64(min(at, latest))<<slotBits | uint64(slot) }

// IsClear reports whether the agenda has a slot, and it is never due.
func (a *Agenda) IsClear(slot int) bool {
	k := a.firstSlot + uint(slot)
	return k/4 < uint(len(a.matches)) && a.matches[k/4][k%4] >= keyOf(0, latest)
}

// Advance makes slot due at the given time, unless it is due sooner. It is cheaper than Set.
func (a *Agenda) Advance(slot int, at units.Time) {
	key, matches := keyOf(slot, at-a.base), a.matches
	for k := a.firstSlot + uint(slot); ; k = k/4 - 1 {
		entrant := &matches[k/4][k%4]
		*entrant = min(*entrant, key)
		if k < 4 {
			break
		}
	}
	a.first = min(a.first, key)
}

// First returns the slot that is due first, and when: units.Never if none is.
func (a *Agenda) First() (slot int, at units.Time) {
	key := a.first
	at = a.base + units.Time(key>>slotBits)
	if key >= keyOf(0, latest) {
		at = units.Never
	}
	return int(key & (Slots - 1)), at
}

// Rebase moves the base, which is zero at first, up to a time before which nothing is or will be due.
func (a *Agenda) Rebase(base units.Time) {
	by := keyOf(0, base-a.base)
	shift := func(key *uint64) {
		if *key < keyOf(0, latest) {
			*key -= by
		}
	}
	for i := range a.matches {
		for place := range a.matches[i] {
			shift(&a.matches[i][place])
		}
	}
	shift(&a.first)
	a.base = base
}

// Warm starts to load the agenda.
func (a *Agenda) Warm() { prefetch.Slice(a.matches).Load() }
