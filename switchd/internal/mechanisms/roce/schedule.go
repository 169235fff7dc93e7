package roce

import (
	"container/heap"

	"gselab/switchd/frame"
	"gselab/switchd/internal/chassis"
	"gselab/switchd/units"
)

// scheduler holds the queue pairs that have something to send. Each is waiting
// for its rate to allow a packet, for its turn at the port, or for admission.
type scheduler struct {
	// turns is indexed by port and priority.
	turns [][frame.Priorities]chassis.Turns[*sender]
	// unadmitted is keyed by destination.
	unadmitted map[uint32]*chassis.Turns[*sender]
	paced      paceHeap
	timer      *chassis.Timer
}

type waitingFor uint8

const (
	notWaiting waitingFor = iota
	forRate
	forTurn
	forAdmission
)

// schedule makes a queue pair wait for what it needs, if it has a packet to send.
func (s *scheduler) schedule(now units.Time, q *sender) {
	if q.waiting != notWaiting || !q.sendable() {
		return
	}
	if q.sendAt > max(now, q.port.FreeAt()) {
		q.waiting = forRate
		heap.Push(&s.paced, q)
		s.timer.NoLaterThan(q.sendAt)
		return
	}
	q.waiting = forTurn
	s.turns[q.port.Index][q.priority].Push(q)
	q.port.Offer(now, q.priority)
}

func (s *scheduler) unschedule(q *sender) {
	switch q.waiting {
	case forRate:
		heap.Remove(&s.paced, q.paceIndex)
	case forTurn:
		s.turns[q.port.Index][q.priority].Remove(q)
	case forAdmission:
		s.unadmitted[q.peer].Remove(q)
	case notWaiting:
	}
	q.waiting = notWaiting
}

// move changes the earliest start of a queue pair's next packet. It keeps its turn if that has come.
func (s *scheduler) move(now units.Time, q *sender, sendAt units.Time) {
	if q.waiting == forRate || sendAt > max(now, q.port.FreeAt()) {
		s.unschedule(q)
	}
	q.sendAt = sendAt
	s.schedule(now, q)
}

func (s *scheduler) releasePaced(now units.Time) {
	for len(s.paced) > 0 {
		q := s.paced[0]
		if q.sendAt > now {
			s.timer.NoLaterThan(q.sendAt)
			return
		}
		s.unschedule(q)
		s.schedule(now, q)
	}
}

func (s *scheduler) awaitAdmission(q *sender) {
	waiting := s.unadmitted[q.peer]
	if waiting == nil {
		waiting = new(chassis.Turns[*sender])
		s.unadmitted[q.peer] = waiting
	}
	waiting.Push(q)
	q.waiting = forAdmission
}

// resume lets the queue pairs to a destination ask for admission again.
func (s *scheduler) resume(now units.Time, dst uint32) {
	for waiting := s.unadmitted[dst]; waiting != nil && !waiting.Empty(); {
		q := waiting.Pop()
		q.waiting, q.admittedAt = notWaiting, now
		s.schedule(now, q)
	}
}

// paceHeap orders queue pairs by the time of their next packet.
type paceHeap []*sender

func (h paceHeap) Len() int           { return len(h) }
func (h paceHeap) Less(i, j int) bool { return h[i].sendAt < h[j].sendAt }

func (h paceHeap) Swap(i, j int) {
	h[i], h[j] = h[j], h[i]
	h[i].paceIndex, h[j].paceIndex = i, j
}

func (h *paceHeap) Push(x any) {
	q := x.(*sender)
	q.paceIndex = len(*h)
	*h = append(*h, q)
}

func (h *paceHeap) Pop() any {
	last := len(*h) - 1
	q := (*h)[last]
	*h = (*h)[:last]
	return q
}
