package job

import (
	"cmp"
	"slices"
)

const (
	digitBits = 9
	// fewMarks is how many a comparison sort handles faster.
	fewMarks = 64
)

// Sorter puts marks in order of time, and keeps the order of those of one time. It is a radix sort, since a large job makes millions.
type Sorter struct{ spare []Mark }

// Sort overwrites marks. The result is valid until the next call.
func (s *Sorter) Sort(marks []Mark) []Mark {
	if len(marks) <= fewMarks {
		slices.SortStableFunc(marks, func(a, b Mark) int { return cmp.Compare(a.At, b.At) })
		return marks
	}
	first, last := marks[0].At, marks[0].At
	for i := range marks {
		first, last = min(first, marks[i].At), max(last, marks[i].At)
	}
	s.spare = slices.Grow(s.spare[:0], len(marks))[:len(marks)]
	from, to := marks, s.spare
	for shift := uint(0); (last-first)>>shift > 0; shift += digitBits {
		digitOf := func(m *Mark) int { return int((m.At - first) >> shift & (1<<digitBits - 1)) }
		var places [1 << digitBits]int
		for i := range from {
			places[digitOf(&from[i])]++
		}
		before := 0
		for digit, count := range &places {
			places[digit], before = before, before+count
		}
		for i := range from {
			place := &places[digitOf(&from[i])]
			to[*place] = from[i]
			*place++
		}
		from, to = to, from
	}
	return from
}
