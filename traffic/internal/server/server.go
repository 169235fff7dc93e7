// Package server plays the links between the GPUs of one server, such as NVLink. They carry no packets. Each host has one link of
// the server's rate in each direction, to a switch that blocks nothing, and the transfers under way share those links max-min fairly.
//
// A host hears of a transfer one delay after its last bit has left. So the hosts can run for a delay without asking the server.
package server

import (
	"cmp"
	"slices"

	"gselab/switchd/device"
	"gselab/switchd/units"
)

// Spec describes the servers of a lab. Each has Hosts hosts in a row, from h0 on. With fewer than two there are none.
type Spec struct {
	Hosts int
	Rate  units.Rate
	Delay units.Time
	// Rails, unless zero, is the number of rails. A host's is its number modulo that.
	Rails int
}

// Of returns the number of a host's server. Without servers, each host is one of its own.
func (s Spec) Of(host uint32) uint32 { return host / uint32(max(s.Hosts, 1)) }

// Join reports whether two hosts are in one server.
func (s Spec) Join(a, b uint32) bool { return s.Of(a) == s.Of(b) }

// Proxy returns the host whose NIC sends a message under PXN: that of the sender's server which is on the receiver's rail.
func (s Spec) Proxy(src, dst uint32) uint32 {
	if s.Hosts < 2 || s.Rails < 2 || s.Hosts%s.Rails != 0 || s.Join(src, dst) {
		return src
	}
	rails := uint32(s.Rails)
	return src - src%rails + dst%rails
}

// Transfer is a message between two hosts of a server. It survives encoding/gob.
type Transfer struct {
	// At is when the host Poster posted the message.
	At      units.Time
	Poster  uint32
	Message device.Message
	Party   Party
	// Relay is set if the message is a part of one that crosses the fabric.
	Relay *Relay
	// UpSince, unless zero, makes it no message, but word of its poster: the time at which it returned, or units.Never as it goes down.
	UpSince units.Time
}

// Party is transfers that start together, once Size of them have been posted. Each takes Rounds delays in place of one.
type Party struct {
	Key          uint64
	Size, Rounds int
}

// Relay asks a proxy to send a message on or, with Done, tells its origin how that ended. The server does not read it.
type Relay struct {
	Message device.Message
	Flow    int32
	Token   uint64
	Done    bool
	Failure string
}

// Notice tells a host that a transfer is over. The poster gets one, and its peer too unless it Failed. It survives encoding/gob.
type Notice struct {
	Host uint32
	// Began is when the transfer started, which a party may do later than it was posted.
	Began, At units.Time
	Transfer  Transfer
	// Failed says that one of its hosts was down at some time between its posting and its last bit.
	Failed bool
}

// Server is the links of one server. What it does depends only on the transfers, and not on how often it is run.
type Server struct {
	spec Spec
	// posted is those that have yet to be looked at, of which the earliest is at firstPosted.
	posted      []*flow
	firstPosted units.Time
	// parties has those that are not yet whole.
	parties []party
	// queues has an entry for each lasting connection that is busy, with the transfers that wait for it.
	queues map[connection][]*flow
	// upSince has the last word of each host that has gone down.
	upSince map[uint32]units.Time
	links   links
	ended   []*flow
	notices []Notice
	// unused has flows that have ended, to be used again.
	unused []*flow
}

type party struct {
	key   uint64
	flows []*flow
}

type connection struct {
	poster, peer uint32
	name         int
}

// New returns an idle server.
func New(spec Spec) *Server {
	return &Server{
		spec: spec, links: newLinks(spec), firstPosted: units.Never,
		queues: map[connection][]*flow{}, upSince: map[uint32]units.Time{},
	}
}

// Post takes transfers, in the order in which each host posted them. None may lie before a limit that the server has run to.
func (s *Server) Post(transfers []Transfer) {
	for i := range transfers {
		f := s.newFlow()
		f.transfer = transfers[i]
		s.posted, s.firstPosted = append(s.posted, f), min(s.firstPosted, f.transfer.At)
	}
}

func (s *Server) newFlow() *flow {
	last := len(s.unused) - 1
	if last < 0 {
		return new(flow)
	}
	f := s.unused[last]
	s.unused = s.unused[:last]
	return f
}

// Next returns when the next transfer starts or ends, or units.Never. Its notices are for a delay or more after that.
func (s *Server) Next() units.Time { return min(s.links.next, s.firstPosted) }

// RunBefore plays all before limit, by when every transfer must have been posted. The notices are valid until the next call.
func (s *Server) RunBefore(limit units.Time) []Notice {
	s.notices = s.notices[:0]
	if s.Next() >= limit {
		return s.notices
	}
	slices.SortStableFunc(s.posted, byPosting)
	waiting := s.posted
	for now := s.Next(); now < limit; now = s.Next() {
		s.ended = s.links.advance(now, s.ended[:0])
		for _, f := range s.ended {
			s.deliver(now, f)
		}
		for ; len(waiting) > 0 && waiting[0].transfer.At == now; waiting = waiting[1:] {
			s.admit(now, waiting[0])
		}
		s.firstPosted = units.Never
		if len(waiting) > 0 {
			s.firstPosted = waiting[0].transfer.At
		}
		s.failLost(now)
		s.links.share()
	}
	s.posted = append(s.posted[:0], waiting...)
	return s.notices
}

func byPosting(a, b *flow) int {
	if a.transfer.At != b.transfer.At {
		return cmp.Compare(a.transfer.At, b.transfer.At)
	}
	return cmp.Compare(a.transfer.Poster, b.transfer.Poster)
}

func (s *Server) admit(now units.Time, f *flow) {
	switch t := &f.transfer; {
	case t.UpSince > 0:
		s.upSince[t.Poster] = t.UpSince
	case t.Party.Size == 0:
		s.start(now, f)
	default:
		s.join(now, f)
	}
}

// join adds a flow to its party, and starts that if it is whole.
func (s *Server) join(now units.Time, f *flow) {
	key := f.transfer.Party.Key
	i := slices.IndexFunc(s.parties, func(p party) bool { return p.key == key })
	if i < 0 {
		i = len(s.parties)
		s.parties = slices.Grow(s.parties, 1)[:i+1]
		s.parties[i].key = key
	}
	p := &s.parties[i]
	p.flows = append(p.flows, f)
	if len(p.flows) < f.transfer.Party.Size {
		return
	}
	for _, each := range p.flows {
		s.start(now, each)
	}
	// It moves past the end, where the next party finds its memory.
	last := len(s.parties) - 1
	p.flows = p.flows[:0]
	s.parties[i], s.parties[last] = s.parties[last], s.parties[i]
	s.parties = s.parties[:last]
}

func (s *Server) start(now units.Time, f *flow) {
	f.began = now
	if key := connectionOf(&f.transfer); key.name != 0 {
		if queue, busy := s.queues[key]; busy {
			s.queues[key] = append(queue, f)
			return
		}
		s.queues[key] = nil
	}
	s.links.add(f)
}

func connectionOf(t *Transfer) connection {
	return connection{t.Poster, t.Message.Dst, t.Message.Connection}
}

func (s *Server) deliver(now units.Time, f *flow) {
	t := &f.transfer
	delays := max(1, t.Party.Rounds)
	if t.Message.Operation.Fetches() { // its request took one too
		delays++
	}
	at := now + units.Time(delays)*s.spec.Delay
	s.notify(t.Poster, at, f)
	s.notify(t.Message.Dst, at, f)
	s.finish(f)
}

// notify fills a notice in place, as copying one costs as much as making it.
func (s *Server) notify(host uint32, at units.Time, f *flow) *Notice {
	s.notices = slices.Grow(s.notices, 1)[:len(s.notices)+1]
	n := &s.notices[len(s.notices)-1]
	n.Host, n.Began, n.At, n.Failed = host, f.began, at, false
	n.Transfer = f.transfer
	return n
}

// failLost takes off the links each transfer that was posted before one of its hosts last returned.
func (s *Server) failLost(now units.Time) {
	if len(s.upSince) == 0 {
		return
	}
	for i := 0; i < len(s.links.flows); {
		f := s.links.flows[i]
		t := &f.transfer
		if t.At >= max(s.upSince[t.Poster], s.upSince[t.Message.Dst]) {
			i++
			continue
		}
		s.links.flows = slices.Delete(s.links.flows, i, i+1)
		s.notify(t.Poster, now+s.spec.Delay, f).Failed = true
		s.finish(f)
	}
}

// finish follows the end of a flow, and starts the next of its connection.
func (s *Server) finish(f *flow) {
	s.unused = append(s.unused, f)
	key := connectionOf(&f.transfer)
	if key.name == 0 {
		return
	}
	if queue := s.queues[key]; len(queue) > 0 {
		s.queues[key] = queue[1:]
		s.links.add(queue[0])
	} else {
		delete(s.queues, key)
	}
}
