package nic

import (
	"gselab/switchd/frame"
	"gselab/switchd/internal/congestion"
	"gselab/switchd/internal/recovery"
	"gselab/switchd/units"
)

// A selective acknowledgement takes a syndrome that InfiniBand reserves. Its PSN is
// the first packet missing. Its MSN field has how far past that a packet has
// come, above the length of the run of held packets that it ends.
const (
	syndromeSACK = 0x40
	runBits      = 8
	longestRun   = 1<<runBits - 1
)

// flight holds a queue pair's packets in flight to its congestion window.
type flight struct {
	congestion.Window
	board recovery.Scoreboard
	// episodeEnd is the first packet sent after the window was last cut.
	episodeEnd, endBeforeTimeout uint64
	// halved says that the episode began with a halving, and so the window stays.
	halved bool
	// measured says that the window has a timeout of its own. Until then the sender probes.
	measured bool
	// urgent lets the first resend of an episode go without waiting for room.
	urgent bool
}

// openWindow gives a new flow its congestion window, if its controller has one.
// A READ has none, as nothing acknowledges its answer.
func (n *NIC) openWindow(q *sender) {
	window := congestion.WindowOf(q.rate)
	if window == nil || q.answers() || q.key.reads {
		return
	}
	if q.flight == nil {
		q.flight = new(flight)
		q.recovery, q.log = &q.flight.board, nil
	}
	*q.flight = flight{Window: window, board: q.flight.board}
}

func (fl *flight) hasRoom() bool { return fl.urgent || fl.board.InFlight() < fl.Size() }

func (fl *flight) sent(now units.Time, packet uint64) {
	fl.board.Stamp(now, packet)
	fl.urgent = false
}

// score tells the window what an acknowledgement shows, before the queue pair advances.
func (n *NIC) score(now units.Time, q *sender, ack *frame.Frame, expected uint64) {
	fl, first, end := q.flight, expected, expected
	if ack.Syndrome() == syndromeSACK {
		end += uint64(ack.Arg&psnMask>>runBits) + 1
		first = end - uint64(ack.Arg&longestRun)
	}
	inFlight := fl.board.InFlight()
	news := fl.board.Acknowledge(now, &q.window, expected, first, end, q.terms.Tolerance)
	if news.RoundTrip > 0 {
		fl.Measured(news.RoundTrip)
		fl.measured = true
	}
	if ack.Flags&probedFlag != 0 && q.probe.out && !fl.measured && expected == q.window.Acked && expected < q.window.Highest {
		n.stats.AckTimeouts++
		q.probe.out = false
		fl.collapse(&q.window)
	}
	if news.Delivered > 0 {
		if fl.halved && expected < fl.episodeEnd {
			news.Delivered = 0
		}
		fl.Delivered(news.Delivered, inFlight)
		q.timeouts, q.probe.pardoned = 0, 0
		if q.awaited && expected == q.window.Acked {
			n.await(now, q)
		}
	}
	if news.Spurious {
		n.Counters.TCP.SpuriousTimeouts++
		fl.Restore()
		fl.episodeEnd = fl.endBeforeTimeout
	}
	if news.Loss {
		n.lose(q)
	}
}

// lose answers the news of a lost packet.
func (n *NIC) lose(q *sender) {
	if n.halve(q) {
		q.flight.urgent = true
	}
}

// halve cuts the window, unless packets from before the last cut are still out.
func (n *NIC) halve(q *sender) bool {
	fl := q.flight
	if q.window.Acked < fl.episodeEnd {
		return false
	}
	n.Counters.TCP.Halvings++
	fl.Halve()
	fl.episodeEnd, fl.halved = q.window.Highest, true
	return true
}

func (fl *flight) collapse(w *recovery.Window) {
	fl.board.Doubt(w)
	fl.Collapse()
	fl.endBeforeTimeout, fl.episodeEnd, fl.halved = fl.episodeEnd, w.Highest, false
}

// holderOf returns the receiver's record of early packets, if it has one and
// its peer, having a congestion window, wants to hear of each.
func (n *NIC) holderOf(r *receiver) recovery.Holder {
	holder, holds := r.recovery.(recovery.Holder)
	if holds && n.peersController == nil {
		n.peersController = n.mechanisms.Controller(n.Settings, n.Ports[0].Rate)
	}
	if congestion.WindowOf(n.peersController) == nil {
		return nil
	}
	return holder
}

// acknowledgeRun answers a packet that came after a gap.
func (n *NIC) acknowledgeRun(now units.Time, r *receiver, packet uint64) {
	expected, block := r.recovery.Expected(), uint64(0)
	if run := r.holder.Run(packet); run > 0 {
		block = (packet-expected)<<runBits | min(run, longestRun)
	}
	n.acknowledge(now, r, expected, syndromeSACK, uint32(block))
}
