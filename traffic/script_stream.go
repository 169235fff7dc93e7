package traffic

import (
	"fmt"
	"sort"

	"gselab/switchd/units"
	"gselab/traffic/internal/stream"
)

// scriptStream gives a script's steps as operations, when their start has come or their counter has reached their count.
// A step's message is a send, whose token has the counters that it advances.
// Its delay is a computation, whose token is its index in Triggered.
type scriptStream struct {
	// due is the start of the first step in Timed.
	due units.Time
	// waking says that the steps of Timed that start by wokenAt are being given.
	waking  bool
	wokenAt units.Time
	// ready has, from given on, the operations that Next has yet to give.
	ready []stream.Op
	given int

	// script is only read: schemes share it. Timed is cut as it is played.
	script Script
	counts []uint32
	// firsts has where each counter's steps begin in Triggered, and then where the last one's end.
	firsts []uint32
	// gated has the steps that only wait for their gate.
	gated map[counter][]step
	// crashedAt is when the host last went down.
	crashedAt units.Time
}

func newScriptStream(script Script) *scriptStream {
	return &scriptStream{
		script: script, due: script.Timed.start(),
		counts: make([]uint32, script.Counters+1), firsts: script.firsts(), gated: map[counter][]step{},
	}
}

func (s *scriptStream) Next() *stream.Op {
	for s.given == len(s.ready) {
		s.ready, s.given = s.ready[:0], 0
		if !s.waking || s.due > s.wokenAt {
			s.waking = false
			return nil
		}
		var first step
		first, s.script.Timed = s.script.Timed.cut()
		s.due = s.script.Timed.start()
		s.release(s.wokenAt, &first)
	}
	s.given++
	return &s.ready[s.given-1]
}

func (s *scriptStream) Due() units.Time { return s.due }

func (s *scriptStream) Wake(now units.Time) { s.waking, s.wokenAt = true, now }

func (s *scriptStream) Ended(now units.Time, end stream.End) {
	switch {
	case end.Kind == stream.Compute:
		s.release(now, &s.script.Triggered[end.Token])
	case end.Failure == "":
		onRead, onCompleted := counter(end.Token>>32), counter(end.Token)
		s.advance(now, onRead)
		s.advance(now, onCompleted)
		for _, joined := range s.script.Joins {
			if joined.First <= end.Flow && end.Flow < joined.End {
				s.advance(now, joined.Counter)
			}
		}
	}
}

func (s *scriptStream) Arrived(now units.Time, _, tag uint32) {
	if int(tag) < len(s.script.Arrivals) {
		s.advance(now, s.script.Arrivals[tag])
	}
}

// advance counts an event, and releases the steps that waited for it, at once or after their delay.
func (s *scriptStream) advance(now units.Time, c counter) {
	if c == 0 {
		return
	}
	s.counts[c]++
	first, reached := int(s.firsts[c]), s.counts[c]
	steps := s.script.Triggered[first:s.firsts[c+1]]
	i := sort.Search(len(steps), func(i int) bool { return steps[i].Count >= reached })
	for ; i < len(steps) && steps[i].Count == reached; i++ {
		switch at := max(now+steps[i].Delay, steps[i].Start); {
		case s.lost(&steps[i]):
		case at == now:
			s.release(now, &steps[i])
		default:
			s.ready = append(s.ready, stream.Op{Kind: stream.Compute, Token: uint64(first + i), Duration: at - now})
		}
	}
}

// lost says that a step belongs to a job that had begun when the host went down.
func (s *scriptStream) lost(waiting *step) bool { return waiting.Start < s.crashedAt }

func (s *scriptStream) closed(gate counter) bool { return gate != 0 && s.counts[gate] == 0 }

// release makes a step ready, unless its gate is closed. A step without a message opens a gate.
func (s *scriptStream) release(now units.Time, next *step) {
	switch {
	case s.closed(next.Gate):
		s.gated[next.Gate] = append(s.gated[next.Gate], *next)
	case next.Size == 0:
		s.open(now, next.OnCompleted)
	default:
		s.ready = append(s.ready, stream.Op{})
		next.asSend(&s.ready[len(s.ready)-1])
	}
}

func (s *scriptStream) open(now units.Time, gate counter) {
	s.advance(now, gate)
	waiting := s.gated[gate]
	delete(s.gated, gate)
	for i := range waiting {
		s.release(now, &waiting[i])
	}
}

// asSend fills a zero Op in place, as copying one costs as much as making it.
func (s *step) asSend(op *stream.Op) {
	op.Kind, op.Flow = stream.Send, s.Flow
	op.Token = uint64(s.OnRead)<<32 | uint64(s.OnCompleted)
	m := &op.Message
	m.Dst, m.Size, m.Priority, m.Operation = s.Peer, s.Size, s.Priority, s.Operation
	m.Connection, m.Copies, m.Rate = int(s.Connection), int(s.Copies), s.Rate
	if s.Arrival != 0 {
		m.Notify, m.Tag = true, s.Arrival-1
	}
}

func (s *scriptStream) Crashed(now units.Time) {
	s.crashedAt = now
	clear(s.counts)
	clear(s.gated)
}

// Waiting describes the flow with the lowest number among those that wait.
func (s *scriptStream) Waiting() string {
	var first *step
	for i := range s.script.Triggered {
		each := &s.script.Triggered[i]
		waits := s.counts[each.Counter] < each.Count || s.closed(each.Gate)
		if waits && each.Flow != noFlow && !s.lost(each) && (first == nil || each.Flow < first.Flow) {
			first = each
		}
	}
	switch {
	case first == nil:
		return ""
	case s.counts[first.Counter] < first.Count:
		return fmt.Sprintf("flow %d has seen %d of the %d events that it waits for", first.Flow, s.counts[first.Counter], first.Count)
	default:
		return fmt.Sprintf("flow %d waits for its second trigger", first.Flow)
	}
}
