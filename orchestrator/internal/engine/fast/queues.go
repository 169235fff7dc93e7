package fast

import (
	"math"

	"gselab/switchd/units"
)

// queue is first in, first out.
type queue[T any] struct {
	// The length of items is a power of two.
	items        []T
	first, count int
}

func (q *queue[T]) at(i int) *T { return &q.items[(q.first+i)&(len(q.items)-1)] }

func (q *queue[T]) push(item T) {
	if q.count == len(q.items) {
		larger := make([]T, max(1, 2*q.count))
		for i := range q.count {
			larger[i] = *q.at(i)
		}
		q.items, q.first = larger, 0
	}
	*q.at(q.count) = item
	q.count++
}

func (q *queue[T]) pop() {
	q.first++
	q.count--
}

type timed[T any] struct {
	at   units.Time
	item T
}

// schedule gives its items in order of time. It is a binary heap, without the allocation that container/heap makes for each item.
type schedule[T any] struct{ entries []entry[T] }

type entry[T any] struct {
	// key is a time above a host's number. Hosts that act at one instant so do it in the order of their memory.
	key  int64
	item T
}

const (
	hostBits = 15
	// latest is past units.MaxTime, and so never comes.
	latest = math.MaxInt64 >> hostBits
)

// next returns the time of the first item, or units.Never.
func (s *schedule[T]) next() units.Time {
	if len(s.entries) == 0 || s.entries[0].key>>hostBits == latest {
		return units.Never
	}
	return units.Time(s.entries[0].key >> hostBits)
}

func (s *schedule[T]) push(at units.Time, host uint32, item T) {
	s.entries = append(s.entries, entry[T]{})
	s.rise(len(s.entries)-1, entry[T]{int64(min(at, latest))<<hostBits | int64(host)%(1<<hostBits), item})
}

// rise puts an entry into the gap at i, or above it.
func (s *schedule[T]) rise(i int, e entry[T]) {
	entries := s.entries
	for ; i > 0 && entries[(i-1)/2].key > e.key; i = (i - 1) / 2 {
		entries[i] = entries[(i-1)/2]
	}
	entries[i] = e
}

// pop moves the gap to the bottom first, as the last entry nearly always belongs there.
func (s *schedule[T]) pop() timed[T] {
	entries, last := s.entries, len(s.entries)-1
	first, gap := entries[0], 0
	for child := 1; child < last; child = 2*gap + 1 {
		// The sign of the difference picks the earlier child without a branch.
		child += int(uint64(entries[child+1].key-entries[child].key) >> 63)
		entries[gap], gap = entries[child], child
	}
	if gap < last {
		s.rise(gap, entries[last])
	}
	s.entries = entries[:last]
	return timed[T]{units.Time(first.key >> hostBits), first.item}
}
