// Package recent has a map for keys that are counted up, and mostly deleted soon, such as the IDs of messages under way.
package recent

import "iter"

// leastSlots is a power of two, as every number of slots is.
const leastSlots = 4

// Map keeps a value in the slot that its key's low bits name, so a look-up reads one place. Keys are not negative.
// The zero value is empty. Its memory follows the most values that it has held, however far apart their keys are.
type Map[V any] struct {
	slots []slot[V]
	count int
	// older has the values whose slots were needed for others.
	older map[int]*V
}

type slot[V any] struct {
	// mark is one more than the key, or zero if the slot is free.
	mark  int
	value V
}

// Len returns the number of keys.
func (m *Map[V]) Len() int { return m.count }

func (m *Map[V]) slotOf(key int) *slot[V] { return &m.slots[key&(len(m.slots)-1)] }

// Find returns a key's value, or nil. Like that of Add, it is valid until another is added.
func (m *Map[V]) Find(key int) *V {
	if m.count == 0 || key < 0 {
		return nil
	}
	if s := m.slotOf(key); s.mark == key+1 {
		return &s.value
	}
	if len(m.older) == 0 {
		return nil
	}
	return m.older[key]
}

// Add takes a key that the map lacks, and returns its value, which is zero.
func (m *Map[V]) Add(key int) *V {
	if len(m.slots) == 0 || m.slotOf(key).mark != 0 {
		m.freeSlotOf(key)
	}
	m.count++
	s := m.slotOf(key)
	*s = slot[V]{mark: key + 1}
	return &s.value
}

func (m *Map[V]) freeSlotOf(key int) {
	if 2*m.count >= len(m.slots) {
		m.grow()
	}
	if s := m.slotOf(key); s.mark != 0 {
		if m.older == nil {
			m.older = map[int]*V{}
		}
		m.older[s.mark-1] = new(s.value)
	}
}

func (m *Map[V]) grow() {
	before := m.slots
	m.slots = make([]slot[V], max(leastSlots, 2*len(before)))
	for _, s := range before {
		if s.mark != 0 {
			*m.slotOf(s.mark - 1) = s
		}
	}
}

// Delete takes a key that the map has.
func (m *Map[V]) Delete(key int) {
	m.count--
	if s := m.slotOf(key); s.mark == key+1 {
		s.mark = 0
	} else {
		delete(m.older, key)
	}
}

// Keys yields them in no order.
func (m *Map[V]) Keys() iter.Seq[int] {
	return func(yield func(int) bool) {
		for i := range m.slots {
			if mark := m.slots[i].mark; mark != 0 && !yield(mark-1) {
				return
			}
		}
		for key := range m.older {
			if !yield(key) {
				return
			}
		}
	}
}
