package switchside

import "gselab/switchd/internal/chassis"

// slotsPerStream makes it rare that a search goes past its first slot.
const slotsPerStream = 8

// spread is 2^64 over the golden ratio, whose multiples are spread evenly.
const spread = 0x9E3779B97F4A7C15

// streams has a record for each stream that has been seen. Unlike a map's, its memory is two stretches that the chassis can keep warm.
type streams[T any] struct {
	chassis *chassis.Chassis
	// slots is a hash table with linear probing, of places in records, counted from one. Its length is a power of two.
	slots   []uint32
	records []keyed[T]
}

type keyed[T any] struct {
	key    uint64
	record T
}

// of returns a stream's record, which is zero at first. It stays in place until another stream is added.
func (s *streams[T]) of(key uint64) *T {
	if len(s.slots) > 0 {
		if place := *s.slotOf(key); place != 0 {
			return &s.records[place-1].record
		}
	}
	return s.add(key)
}

// slotOf returns the slot that has a key, or else the empty one where it belongs.
func (s *streams[T]) slotOf(key uint64) *uint32 {
	for i := (key ^ key>>32) * spread >> 32; ; i++ {
		slot := &s.slots[i&uint64(len(s.slots)-1)]
		if *slot == 0 || s.records[*slot-1].key == key {
			return slot
		}
	}
}

func (s *streams[T]) add(key uint64) *T {
	last := len(s.records)
	if len(s.slots) <= slotsPerStream*last {
		s.slots = chassis.GrowWarm(s.chassis, s.slots, max(slotsPerStream, 2*len(s.slots)))
		clear(s.slots)
		for i := range s.records {
			*s.slotOf(s.records[i].key) = uint32(i + 1)
		}
	}
	s.records = chassis.GrowWarm(s.chassis, s.records, last+1)
	s.records[last].key = key
	*s.slotOf(key) = uint32(last + 1)
	return &s.records[last].record
}
