package fibrechannel

import (
	"maps"

	"gselab/switchd/frame"
	"gselab/switchd/internal/nic"
	"gselab/switchd/units"
)

// membership is a receiver's place in a group. Like go-back-N, it keeps nothing after a gap.
type membership struct {
	expected uint64
	// tag is one more than the message's, or zero if the application is not to be told.
	tag     uint32
	heardAt units.Time
	// reported says that a NAK for the expected packet has been sent.
	reported bool
}

func (m *multicast) joined(now units.Time, f *frame.Frame) {
	key := groupKey{f.Src, groupView.Of(f).group}
	place := m.memberships[key]
	if place == nil && f.Opcode == opRejoin { // this NIC has restarted, and lost what it had received
		m.reply(now, key, opStranger, 0)
		return
	}
	if place == nil {
		// Those whose leave was lost are forgotten once their source must have given up.
		s := &m.Settings.NIC
		maps.DeleteFunc(m.memberships, func(of groupKey, old *membership) bool {
			return int((now-old.heardAt)/nic.AckTimeout(m.Config, of.src)) > s.RetryLimit+1
		})
		place = &membership{tag: groupView.Of(f).tag}
		m.memberships[key] = place
	}
	place.heardAt = now
	m.reply(now, key, opGroupAck, place.expected)
}

func (m *multicast) take(now units.Time, f *frame.Frame) {
	key, stats := groupKey{f.Src, f.Dst}, &m.Counters.NIC
	place := m.memberships[key]
	if place == nil {
		stats.DiscardedBytes += units.Bytes(f.Payload)
		return
	}
	ahead := int32((f.PSN-uint32(place.expected))<<8) >> 8
	switch {
	case ahead > 0:
		stats.OutOfOrderPackets++
		stats.DiscardedBytes += units.Bytes(f.Payload)
		if !place.reported {
			place.reported = true
			stats.NAKsSent++
			m.reply(now, key, opGroupNAK, place.expected)
		}
		return
	case ahead < 0:
		stats.DuplicatePackets++
		stats.DiscardedBytes += units.Bytes(f.Payload)
	default:
		stats.GoodputBytes += units.Bytes(f.Payload)
		place.expected, place.reported = place.expected+1, false
	}
	if f.Flags&frame.AckRequest != 0 {
		m.Counters.FibreChannel.Acks++
		m.reply(now, key, opGroupAck, place.expected)
	}
	if ahead == 0 && f.EndsMessage() {
		stats.WriteRequests++
		if place.tag != 0 {
			m.Delivered(now, key.src, place.tag-1)
		}
	}
}

func (m *multicast) reply(now units.Time, to groupKey, opcode uint8, expected uint64) {
	f := m.Control(frame.Circuit, to.src, nil)
	f.Opcode, f.Arg = opcode, uint32(expected>>32)
	*replyView.Of(f) = replyFields{expectedLow: uint32(expected), group: to.number}
	m.Ports[0].Send(now, f)
}

func expectedOf(reply *frame.Frame) uint64 {
	return uint64(reply.Arg)<<32 | uint64(replyView.Of(reply).expectedLow)
}
