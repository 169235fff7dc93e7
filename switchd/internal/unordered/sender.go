package unordered

import (
	"gselab/switchd/internal/congestion"
	"gselab/switchd/internal/entropy"
	"gselab/switchd/internal/feed"
	"gselab/switchd/internal/unordered/header"
	"gselab/switchd/units"
)

// transfer is one message on the wire: the packets from first up to end.
type transfer struct {
	first, end int64
	size       units.Bytes
	// budget is nil unless the message has a rate.
	budget *feed.Budget
	// id is the application's message, which is complete with its final transfer.
	id              int
	tag             uint32
	number          uint16
	verb            header.Verb
	final, notifies bool
}

func (t *transfer) fetches() bool { return t.verb == header.Read || t.verb == header.FetchAdd }

// hold is what keeps a sender from sending a packet.
type hold uint8

const (
	notHeld hold = iota
	byWindow
	byRate
	byCredit
	noPackets
)

// sender is the sending end of a connection, while that has messages or if it lasts.
type sender struct {
	id       connectionID
	key      connectionKey
	record   *record
	priority uint8

	transfers []transfer
	// end is the first packet not posted, and unsent counts those never sent, but for any that the feed still has.
	end    int64
	unsent tally
	board  scoreboard
	// feed is nil unless a message has had a rate since the sender was last idle.
	feed *feed.Feed
	// opening says that no reply has come on a connection that must be opened. Its first packet was firstPacket.
	opening     bool
	firstPacket int64
	// progressed says that a packet has been delivered since the connection was last idle.
	progressed bool
	// awaited has the numbers of the fetches whose answers have not come, oldest first.
	awaited  []uint16
	messages uint16

	controller congestion.Controller
	limits     congestion.Limits
	// account is nil unless receivers hand out credit.
	account congestion.Account
	// target is the total of credit that it last asked for.
	target units.Bytes
	// forced lets one packet go without window or credit, to draw an ACK.
	forced bool
	held   hold
	// pacedUntil and admittedAt are when it last stopped waiting for its controller, and for credit.
	pacedUntil, admittedAt units.Time
	// idleUntil is when it last stopped having no packets, and timedOutAt when one last timed out.
	idleUntil, timedOutAt units.Time

	// chooser is nil if all packets have the one entropy.
	chooser entropy.Chooser
	entropy uint16
	// exits has one for each of the host's ports.
	exits []exit
	// mayPass is how many picks for a link that has enough it may pass over. A chooser never hears of the NIC's own links
	// being full, so each packet that the window did not hold up earns one. More would undo what it knows of bad paths.
	mayPass int

	timers timers
	alarm  alarm
}

func (s *sender) busy() bool { return len(s.transfers) > 0 || len(s.awaited) > 0 }

// add appends a transfer that carries so much.
func (s *sender) add(t transfer, carried tally) {
	t.first, t.end = s.end, s.end+int64(carried.packets)
	s.end = t.end
	s.transfers = append(s.transfers, t)
}

// allow adds to what may be sent.
func (s *sender) allow(more tally) {
	s.unsent.packets += more.packets
	s.unsent.bytes += more.bytes
}

// transferOf returns the one that has a packet which is posted and not before board.acked.
func (s *sender) transferOf(number int64) *transfer {
	low, high := 0, len(s.transfers)-1
	for low < high {
		if middle := (low + high) / 2; number < s.transfers[middle].end {
			high = middle
		} else {
			low = middle + 1
		}
	}
	return &s.transfers[low]
}

// hasPackets reports whether one is lost, or is new and within reach.
func (s *sender) hasPackets(layout *header.Layout) bool {
	b := &s.board
	switch {
	case b.lost.packets > 0:
		return true
	case s.opening && b.next-s.firstPacket >= int64(layout.OpeningReach):
		return false
	}
	return s.unsent.packets > 0 && b.next-b.acked < int64(layout.Reach)
}

// fitsWindow reports whether so many more full packets may be in flight. One always may.
func (s *sender) fitsWindow(n *nicState, more int) bool {
	flying := s.board.flying
	switch {
	case !n.host.Congestion.Needs.Window || flying.packets == 0:
		return true
	case s.limits.WindowBytes > 0:
		return flying.wire(n.frames.overhead)+units.Bytes(more)*n.sizes.FullFrame <= s.limits.WindowBytes
	}
	return flying.packets+more <= s.limits.Window
}

func (s *sender) hasCredit() bool { return s.account == nil || s.account.Allows() }

// mustAsk reports whether a sender lacks credit for new packets that its receiver has not heard of.
func (s *sender) mustAsk() bool {
	return s.held == byCredit && !s.opening && s.unsent.packets > 0 && s.target <= s.record.credit
}

func (s *sender) pickEntropy(now units.Time) uint16 {
	if s.chooser == nil {
		return s.entropy
	}
	return s.chooser.Pick(entropy.Packet{Now: now})
}
