package unordered

import (
	"slices"

	"gselab/switchd/device"
	"gselab/switchd/frame"
	"gselab/switchd/internal/feed"
	"gselab/switchd/internal/nic"
	"gselab/switchd/internal/unordered/header"
	"gselab/switchd/units"
)

// Why a message is given up.
const (
	noSuchVerb    = "the transport cannot carry this operation; use write"
	noConnection  = "all connections to its peer are in use; use lasting connections, or fewer flows at once"
	tooManyReads  = "65,536 reads from its peer are under way; use fewer at once"
	peerRestarted = "its peer has restarted, and no longer knows the connection"
	noAnswer      = "no answer came from its peer within nic.retry_limit timeouts"
)

var verbs = [...]header.Verb{
	device.Write: header.Write, device.Send: header.Send, device.Read: header.Read,
	device.Put: header.Write, device.Get: header.Read, device.FetchOp: header.FetchAdd,
}

func carries(layout header.Layout, operation device.Operation) bool {
	return layout.Verbs>>verbs[operation]&1 != 0
}

// poster gives the application's messages to connections, and reports their ends.
type poster struct {
	*nicState
	connections *connections
	scheduler   *scheduler
	fetches     *fetches
	feeds       *feed.Feeds
}

func (p *poster) post(now units.Time, m *device.Message) {
	if failure := p.start(now, m); failure != "" {
		p.host.Complete(now, device.Completion{ID: m.ID, Failure: failure})
	}
}

func (p *poster) start(now units.Time, m *device.Message) (failure string) {
	if !carries(p.frames.layout, m.Operation) {
		return noSuchVerb
	}
	if m.Operation.Fetches() && !p.fetches.hasRoom(m.Size) {
		return tooManyReads
	}
	key := connectionKey{peer: m.Dst}
	if m.Connection != 0 {
		key.name, key.priority = m.Connection, m.Priority
	}
	s := p.connections.connect(now, key, nic.PriorityOf(&p.host.Settings.NIC, m.Priority, m.Size))
	if s == nil {
		return noConnection
	}
	t := transfer{id: m.ID, budget: p.feeds.BudgetOf(m), verb: verbs[m.Operation], tag: m.Tag & device.MaxTag}
	for left := m.Size; left > 0; left -= t.size {
		t.size = min(left, frame.MaxMessage)
		t.final = t.size == left
		t.notifies = t.final && m.Notify
		p.add(now, s, t)
	}
	p.scheduler.schedule(now, s)
	return ""
}

// add numbers a transfer, unless it is an answer, and appends it to a sender's.
func (p *poster) add(now units.Time, s *sender, t transfer) {
	carried := tally{int(p.frames.packetsFor(t.size)), t.size}
	switch {
	case t.fetches():
		t.number, carried = p.fetches.await(now, s, t), tally{packets: 1}
	case t.verb != header.Answer:
		s.messages++
		t.number = s.messages
	}
	s.add(t, carried)
	if t.budget != nil && s.feed == nil {
		s.feed = p.feeds.New(p.sizes.FlowRTT(s.id.peer), func(now units.Time, payload units.Bytes) {
			s.allow(tally{1, payload})
			p.scheduler.schedule(now, s)
		})
	}
	if s.feed != nil {
		s.feed.Add(now, t.budget, carried.bytes)
	} else {
		s.allow(carried)
	}
}

// complete reports the messages that are acknowledged in full. The application may post others meanwhile.
func (p *poster) complete(now units.Time, s *sender) {
	for r := s.record; s.record == r && len(s.transfers) > 0 && s.transfers[0].end <= s.board.acked; {
		t := s.transfers[0]
		s.transfers = dropFirst(s.transfers)
		if !s.busy() {
			p.connections.rest(s)
		}
		if t.final && !t.fetches() && t.verb != header.Answer {
			p.host.Complete(now, device.Completion{ID: t.id})
		}
	}
}

// dropFirst keeps a short list's memory for later items, and does not move a long one.
func dropFirst[T any](list []T) []T {
	const short = 16
	if len(list) > short {
		return list[1:]
	}
	return slices.Delete(list, 0, 1)
}

// abandon ends a sender's connection, and returns the transfers that have not ended.
func (p *poster) abandon(s *sender) []transfer {
	left := slices.DeleteFunc(slices.Clone(s.transfers), func(t transfer) bool { return t.fetches() })
	left = append(left, p.fetches.cancel(s)...)
	slices.SortStableFunc(left, func(a, b transfer) int { return int(a.first - b.first) })
	s.transfers = s.transfers[:0]
	p.connections.abandon(s)
	return left
}

func (p *poster) fail(now units.Time, s *sender, reason string) { p.report(now, p.abandon(s), reason) }

func (p *poster) report(now units.Time, failed []transfer, reason string) {
	for _, t := range failed {
		if t.final && t.verb != header.Answer {
			p.host.Complete(now, device.Completion{ID: t.id, Failure: reason})
		}
	}
}

// peerRestarted moves the messages of a connection that was only idle meanwhile to a new one, which would not have noticed.
func (p *poster) peerRestarted(now units.Time, stale *sender) {
	if stale.progressed {
		p.fail(now, stale, peerRestarted)
		return
	}
	key, priority := stale.key, stale.priority
	left := p.abandon(stale)
	s := p.connections.open(now, key, priority)
	if s == nil {
		p.report(now, left, noConnection)
		return
	}
	p.connections.wake(now, s)
	for _, t := range left {
		p.add(now, s, t)
	}
	p.scheduler.schedule(now, s)
}
