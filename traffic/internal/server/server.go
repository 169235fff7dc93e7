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
	// posted is those that have yet to be looked at.
	posted  []Transfer
	parties map[uint64][]Transfer
	// queues has an entry for each lasting connection that is busy, with the transfers that wait for it.
	queues map[connection][]*flow
	// upSince has the last word of each host that has gone down.
	upSince map[uint32]units.Time
	links   links
	ended   []*flow
	notices []Notice
}

type connection struct {
	poster, peer uint32
	name         int
}

// New returns an idle server.
func New(spec Spec) *Server {
	return &Server{
		spec: spec, links: newLinks(spec),
		parties: map[uint64][]Transfer{}, queues: map[connection][]*flow{}, upSince: map[uint32]units.Time{},
	}
}

// Post takes transfers, in the order in which each host posted them. None may lie before a limit that the server has run to.
func (s *Server) Post(transfers []Transfer) { s.posted = append(s.posted, transfers...) }

// Next returns when the next transfer starts or ends, or units.Never. Its notices are for a delay or more after that.
func (s *Server) Next() units.Time {
	next := s.links.next
	for i := range s.posted {
		next = min(next, s.posted[i].At)
	}
	return next
}

// RunBefore plays all before limit, by when every transfer must have been posted. The notices are valid until the next call.
func (s *Server) RunBefore(limit units.Time) []Notice {
	s.notices = s.notices[:0]
	slices.SortStableFunc(s.posted, func(a, b Transfer) int { return cmp.Or(cmp.Compare(a.At, b.At), cmp.Compare(a.Poster, b.Poster)) })
	for waiting := s.posted; ; {
		now := s.links.next
		if len(waiting) > 0 {
			now = min(now, waiting[0].At)
		}
		if now >= limit {
			s.posted = append(s.posted[:0], waiting...)
			return s.notices
		}
		s.ended = s.links.advance(now, s.ended[:0])
		for _, f := range s.ended {
			s.deliver(now, f)
		}
		for ; len(waiting) > 0 && waiting[0].At == now; waiting = waiting[1:] {
			s.admit(now, &waiting[0])
		}
		s.failLost(now)
		s.links.share()
	}
}

func (s *Server) admit(now units.Time, t *Transfer) {
	if t.UpSince > 0 {
		s.upSince[t.Poster] = t.UpSince
		return
	}
	if t.Party.Size == 0 {
		s.start(now, t)
		return
	}
	s.parties[t.Party.Key] = append(s.parties[t.Party.Key], *t)
	party := s.parties[t.Party.Key]
	if len(party) < t.Party.Size {
		return
	}
	delete(s.parties, t.Party.Key)
	for i := range party {
		s.start(now, &party[i])
	}
}

func (s *Server) start(now units.Time, t *Transfer) {
	f := &flow{transfer: *t, began: now}
	if key := connectionOf(t); key.name != 0 {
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
	for _, host := range [...]uint32{t.Poster, t.Message.Dst} {
		s.notices = append(s.notices, Notice{Host: host, Began: f.began, At: at, Transfer: *t})
	}
	s.startNext(connectionOf(t))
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
		s.notices = append(s.notices, Notice{Host: t.Poster, Began: f.began, At: now + s.spec.Delay, Transfer: *t, Failed: true})
		s.startNext(connectionOf(t))
	}
}

// startNext follows the end of a connection's transfer.
func (s *Server) startNext(key connection) {
	if queue := s.queues[key]; len(queue) > 0 {
		s.queues[key] = queue[1:]
		s.links.add(queue[0])
	} else {
		delete(s.queues, key)
	}
}
