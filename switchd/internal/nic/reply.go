package nic

import (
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
	if syndrome == frame.SyndromeSequenceNAK && n.mechanisms.Recovery.Selective && now >= n.drainedAt(r) {
		ack.Flags |= drainedFlag
	}
	r.port.Send(now, ack)
}

func (n *NIC) sendNAK(now units.Time, r *receiver, expected uint64, msn uint32) {
	n.stats.NAKsSent++
	n.acknowledge(now, r, expected, frame.SyndromeSequenceNAK, msn)
}
