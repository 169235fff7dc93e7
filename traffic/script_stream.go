package traffic

import (
	"fmt"
	"slices"

	"gselab/switchd/device"
	"gselab/switchd/units"
	"gselab/traffic/internal/stream"
)

// scriptStream gives a script's steps as operations, when their start has come or their counter has reached their count.
// A step's message is a send, whose token has the counters that it advances.
// Its delay is a computation, whose token is its index in Triggered.
type scriptStream struct {
	// script is only read: schemes share it. Timed is cut as it is played.
	script Script
	// due is the start of the first step in Timed.
	due units.Time
	// waking says that the steps of Timed that start by wokenAt are being given.
	waking  bool
	wokenAt units.Time

	counts []uint32
	// firsts has where each counter's steps begin in Triggered, and then where the last one's end.
	firsts []uint32
	// gated has the steps that only wait for their gate.
	gated map[counter][]step
	// crashedAt is when the host last went down.
	crashedAt units.Time

	// ready has, from given on, the operations that Next has yet to give.
	ready []stream.Op
	given int
}

func newScriptStream(script Script) *scriptStream {
	return &scriptStream{
		script: script, due: script.Timed.start(),
		counts: make([]uint32, script.Counters+1), firsts: script.firsts(), gated: map[counter][]step{},
	}
}

func (s *scriptStream) Next() (stream.Op, bool) {
	for s.given == len(s.ready) {
		s.ready, s.given = s.ready[:0], 0
		if !s.waking || s.due > s.wokenAt {
			s.waking = false
			return stream.Op{}, false
		}
		var first step
		first, s.script.Timed = s.script.Timed.cut()
		s.due = s.script.Timed.start()
		s.release(s.wokenAt, &first)
	}
	s.given++
	return s.ready[s.given-1], true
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
	first, reached := int(s.firsts[c]), step{Counter: c, Count: s.counts[c]}
	steps := s.script.Triggered[first:s.firsts[c+1]]
	i, _ := slices.BinarySearchFunc(steps, reached, byWait)
	for ; i < len(steps) && steps[i].Count == reached.Count; i++ {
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
		token := uint64(next.OnRead)<<32 | uint64(next.OnCompleted)
		s.ready = append(s.ready, stream.Op{Kind: stream.Send, Token: token, Message: next.message(), Flow: next.Flow})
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

func (s *step) message() device.Message {
	m := device.Message{
		Dst: s.Peer, Size: s.Size, Priority: s.Priority, Operation: s.Operation, Connection: int(s.Connection), Copies: int(s.Copies),
	}
	if s.Arrival != 0 {
		m.Notify, m.Tag = true, s.Arrival-1
	}
	return m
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
