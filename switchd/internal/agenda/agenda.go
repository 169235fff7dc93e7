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
	// tree[1] is the root; the second half holds the slots.
	tree []uint64
}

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
	leaves := 1
	for leaves < slots {
		leaves *= 2
	}
	tree := make([]uint64, 2*leaves)
	for i := range tree {
		tree[i] = empty
	}
	copy(tree[leaves:], a.tree[len(a.tree)/2:])
	for i := leaves - 1; i > 0; i-- {
		tree[i] = min(tree[2*i], tree[2*i+1])
	}
	a.tree = tree
}

// Set makes slot due at the given time. A time past units.MaxTime never comes.
func (a *Agenda) Set(slot int, at units.Time) {
	if slot >= len(a.tree)/2 {
		a.resize(slot + 1)
	}
	tree := a.tree
	key := uint64(min(at, latest))<<slotBits | uint64(slot)
	i := len(tree)/2 + slot
	for ; i > 1; i >>= 1 {
		tree[i] = key
		key = min(key, tree[i^1])
	}
	tree[1] = key
}

// Advance makes slot due at the given time, unless it is due sooner.
func (a *Agenda) Advance(slot int, at units.Time) {
	tree := a.tree
	key := uint64(min(at, latest))<<slotBits | uint64(slot)
	for i := len(tree)/2 + slot; i > 0 && key < tree[i]; i >>= 1 {
		tree[i] = key
	}
}

// First returns the slot that is due first, and when: units.Never if none is.
func (a *Agenda) First() (slot int, at units.Time) {
	key := a.tree[1]
	at = units.Time(key >> slotBits)
	if at == latest {
		at = units.Never
	}
	return int(key & (Slots - 1)), at
}

// Warm starts to load the agenda.
func (a *Agenda) Warm() { prefetch.Slice(a.tree).Load() }
