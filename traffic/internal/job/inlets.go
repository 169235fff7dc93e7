package job

import "math/bits"

// inlet is the receiving end of a connection.
type inlet struct {
	// key is zero in a free slot.
	key uint64
	// waiter, unless nil, has waited longer than any other.
	waiter *arrivals
	// These count the connection's entries in the mailbox's maps.
	unread, awaited int32
}

// inlets is a hash table with linear probing. A look-up reads one cache line, where one in a Go map reads four in turn.
type inlets struct {
	slots []inlet
	used  int
}

func newInlets() inlets { return inlets{slots: make([]inlet, 4)} }

// of adds the inlet if it is new. It is valid until another is added.
func (t *inlets) of(src uint32, connection uint16) *inlet {
	key := uint64(src)<<32 | TagFlag | uint64(connection)
	in := t.slotOf(key)
	if in.key == 0 {
		t.makeRoom()
		in = t.slotOf(key)
		in.key = key
	}
	return in
}

func (t *inlets) slotOf(key uint64) *inlet {
	const goldenRatio = 0x9e3779b97f4a7c15
	i, _ := bits.Mul64(key*goldenRatio, uint64(len(t.slots)))
	for t.slots[i].key != key && t.slots[i].key != 0 {
		i = (i + 1) & uint64(len(t.slots)-1)
	}
	return &t.slots[i]
}

// makeRoom counts one more, and keeps half the slots free.
func (t *inlets) makeRoom() {
	t.used++
	if 2*t.used <= len(t.slots) {
		return
	}
	before := t.slots
	t.slots = make([]inlet, 2*len(before))
	for _, in := range before {
		if in.key != 0 {
			*t.slotOf(in.key) = in
		}
	}
}
