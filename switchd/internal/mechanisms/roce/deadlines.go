package roce

import (
	"container/heap"

	"gselab/switchd/units"
)

// deadlines lets one timer serve all the queue pairs that await an acknowledgement. A deadline
// mostly moves later, so the heap is left alone until the time that it has for the sender comes.
type deadlines []check

// check is void unless its time is still the sender's checkAt.
type check struct {
	at     units.Time
	sender *sender
}

type deadlineEntry struct {
	// checkAt is zero if the sender is not in the heap.
	deadline, checkAt units.Time
	// fullWait says that the timer runs for a whole ACK timeout.
	awaited, fullWait bool
}

func (d deadlines) Len() int           { return len(d) }
func (d deadlines) Less(i, j int) bool { return d[i].at < d[j].at }
func (d deadlines) Swap(i, j int)      { d[i], d[j] = d[j], d[i] }

// Push and Pop pass no value, which would be allocated.
func (d *deadlines) Push(any) {}

func (d *deadlines) Pop() any {
	*d = (*d)[:len(*d)-1]
	return nil
}

// set starts a sender's timer, or starts it again, and reports whether the heap has changed.
func (d *deadlines) set(q *sender, deadline units.Time) bool {
	q.deadline, q.awaited = deadline, true
	if q.checkAt != 0 && q.checkAt <= deadline {
		return false
	}
	d.add(q)
	return true
}

func (d *deadlines) add(q *sender) {
	q.checkAt = q.deadline
	*d = append(*d, check{q.deadline, q})
	heap.Push(d, nil)
}

// next returns when overdue may next find a sender.
func (d deadlines) next() units.Time {
	if len(d) == 0 {
		return units.Never
	}
	return d[0].at
}

// overdue stops and returns a sender whose timer has run out, or nil.
func (d *deadlines) overdue(now units.Time) *sender {
	for d.next() <= now {
		first := (*d)[0]
		heap.Pop(d)
		q := first.sender
		if q.checkAt != first.at {
			continue
		}
		q.checkAt = 0
		switch {
		case !q.awaited:
		case q.deadline > now:
			d.add(q)
		default:
			q.awaited = false
			return q
		}
	}
	return nil
}
