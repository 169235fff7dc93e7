package ideal

import (
	"cmp"
	"container/heap"
	"iter"
	"slices"

	"gselab/switchd/units"
	"gselab/traffic"
)

// chain returns when each flow would end if all took their ideal times, and
// news of a trigger none. It is zero for a flow that would never start.
func chain(flows []traffic.Flow, times, returns []units.Time) []units.Time {
	ends := make([]units.Time, len(flows))
	var due firings
	start := func(id int, at units.Time) {
		f := &flows[id]
		ends[id] = at + times[id]
		delivered := ends[id]
		if !f.Operation.Fetches() {
			delivered -= returns[id]
		}
		for _, next := range [...]firing{{delivered, f.OnDelivered}, {ends[id], f.OnCompleted}, {ends[id], f.Joins}} {
			if next.trigger != 0 {
				heap.Push(&due, next)
			}
		}
	}

	earliest, waitsLeft := make([]units.Time, len(flows)), make([]uint8, len(flows))
	for id := range flows {
		earliest[id] = flows[id].Start
		for range waitsOf(&flows[id]) {
			waitsLeft[id]++
		}
		if waitsLeft[id] == 0 {
			start(id, earliest[id])
		}
	}

	waiters := waitersByTrigger(flows)
	counts := make([]uint32, len(waiters))
	for len(due) > 0 {
		fired := heap.Pop(&due).(firing)
		counts[fired.trigger]++
		left := waiters[fired.trigger]
		for ; len(left) > 0 && left[0].count <= counts[fired.trigger]; left = left[1:] {
			id := int(left[0].flow)
			earliest[id] = max(earliest[id], min(fired.at+left[0].delay, units.Never/2))
			if waitsLeft[id]--; waitsLeft[id] == 0 {
				start(id, earliest[id])
			}
		}
		waiters[fired.trigger] = left
	}
	return ends
}

type waiter struct {
	delay       units.Time
	count, flow uint32
}

// waitersByTrigger lists each trigger's waiters, with the lowest count first.
func waitersByTrigger(flows []traffic.Flow) [][]waiter {
	sizes, total := make([]uint32, traffic.Triggers(flows)), 0
	for id := range flows {
		for w := range waitsOf(&flows[id]) {
			sizes[w.Trigger]++
			total++
		}
	}
	lists, room := make([][]waiter, len(sizes)), make([]waiter, total)
	for trigger, size := range sizes {
		lists[trigger], room = room[:0:size], room[size:]
	}
	for id := range flows {
		for w := range waitsOf(&flows[id]) {
			lists[w.Trigger] = append(lists[w.Trigger], waiter{w.Delay, w.Count, uint32(id)})
		}
	}
	for _, list := range lists {
		slices.SortFunc(list, func(a, b waiter) int { return cmp.Compare(a.count, b.count) })
	}
	return lists
}

func waitsOf(f *traffic.Flow) iter.Seq[*traffic.Wait] {
	return func(yield func(*traffic.Wait) bool) {
		for _, w := range [...]*traffic.Wait{&f.After, &f.Also} {
			if w.Trigger != 0 && !yield(w) {
				return
			}
		}
	}
}

type firing struct {
	at      units.Time
	trigger traffic.Trigger
}

// firings is a heap, with the earliest first.
type firings []firing

func (h firings) Len() int           { return len(h) }
func (h firings) Less(i, j int) bool { return h[i].at < h[j].at }
func (h firings) Swap(i, j int)      { h[i], h[j] = h[j], h[i] }
func (h *firings) Push(f any)        { *h = append(*h, f.(firing)) }

func (h *firings) Pop() any {
	last := (*h)[len(*h)-1]
	*h = (*h)[:len(*h)-1]
	return last
}
