package nic

import (
	"slices"

	"gselab/switchd/frame"
	"gselab/switchd/units"
)

// probedFlag marks an ACK or NAK that a probe has drawn.
const probedFlag = frame.AckRequest

// acknowledgeAll sends the ACK for all that has come in order.
func (n *NIC) acknowledgeAll(now units.Time, r *receiver) {
	syndrome, msn := uint8(frame.SyndromeAck), r.messages
	if a := r.account; a != nil {
		syndrome, msn = creditCode(a.unused()), uint32(a.used)
	}
	n.acknowledge(now, r, r.recovery.Expected()-1, syndrome, msn)
}

func (n *NIC) acknowledge(now units.Time, r *receiver, packet uint64, syndrome uint8, msn uint32) {
	ack := n.packet(shape{opcode: frame.OpAck, arg: uint32(syndrome)<<24 | msn&psnMask}, r.peer, r.peerQP)
	ack.PSN, ack.SrcPort, ack.Priority = uint32(packet)&psnMask, r.sourcePort, frame.CNPPriority
	if n.settings.AcksWithData {
		ack.Priority = r.priority
	}
	if r.probed {
		ack.Flags |= probedFlag
	}
	r.port.Send(now, ack)
}

// watchGaps asks for what is missing, now or when it is overdue.
func (n *NIC) watchGaps(now units.Time, r *receiver) {
	at := r.recovery.ReportAt()
	if at == units.Never || r.refused {
		return
	}
	if at <= now {
		r.recovery.Report(now, func(packet uint64) { n.askAgain(now, r, packet) })
		if at = r.recovery.ReportAt(); at == units.Never {
			return
		}
	}
	if n.gapTimer == nil {
		n.gapTimer = n.NewTimer(n.reportGaps)
	}
	n.gapTimer.NoLaterThan(at)
	if !r.listed {
		r.listed = true
		n.withGaps = append(n.withGaps, r)
	}
}

func (n *NIC) reportGaps(now units.Time) {
	n.withGaps = slices.DeleteFunc(n.withGaps, func(r *receiver) bool {
		n.watchGaps(now, r)
		r.listed = r.recovery.ReportAt() != units.Never
		return !r.listed
	})
}

func (n *NIC) askAgain(now units.Time, r *receiver, packet uint64) {
	if r.reader != nil {
		n.readAgain(now, r.reader, packet)
		return
	}
	msn := r.messages
	if n.mechanisms.Recovery.Selective {
		msn = uint32(packet)
	}
	n.sendNAK(now, r, r.recovery.Expected(), msn)
}

func (n *NIC) sendNAK(now units.Time, r *receiver, expected uint64, msn uint32) {
	n.stats.NAKsSent++
	n.acknowledge(now, r, expected, frame.SyndromeSequenceNAK, msn)
}
