package impact

import (
	"gselab/orchestrator/internal/engine"
	"gselab/switchd/node"
	"gselab/switchd/units"
)

// motion finds when a fabric last did something that is, or may lead to, progress. Pauses, keep-alives and
// requests repeat without end, so they count only while they pile up, drain, or keep a port busy.
type motion struct {
	*fabric
	// movedAt is the end of the last step in which anything moved.
	movedAt units.Time
	// hops is stale in a step in which a NIC had an event, as reading every port takes long.
	events, hops int64
	// fewest is the least number of frames in flight since the last event, and level their number when it last changed by much.
	fewest, level int64
	// sent has each node's bytes by port, as of sentAt. Only steps without an event read them.
	sent   [][]units.Bytes
	sentAt units.Time
	chancy map[engine.End]bool
}

func (m *motion) observe(step span, nodes []node.Status) {
	if events := countEvents(nodes); events != m.events {
		m.events, m.movedAt = events, step.to
		return
	}
	if hops := countHops(nodes); hops != m.hops {
		m.hops, m.movedAt = hops, step.to
		return
	}
	frames, first := framesInFlight(nodes), m.sent == nil || m.sentAt != step.from
	// The messages that repeat come and go, but are only a few on each link and for each flow.
	noise := int64(2*len(m.Links) + 8*len(m.Flows))
	if first || frames < m.fewest || max(frames-m.level, m.level-frames) > noise {
		m.level, m.movedAt = frames, step.to
	}
	if first || frames < m.fewest {
		m.fewest = frames
	}
	if m.notePorts(step, nodes) {
		m.movedAt = step.to
	}
}

func countEvents(nodes []node.Status) (events int64) {
	for id := range nodes {
		c := &nodes[id].Counters
		events += int64(c.NIC.GoodputBytes+c.NIC.DiscardedBytes) + c.NIC.AckTimeouts + c.NIC.RetransmittedPackets +
			c.NIC.MessagesCompleted + c.NIC.MessagesFailed + c.NIC.ReadRequests + c.NIC.Probes + c.SilentFailures
	}
	return events
}

func countHops(nodes []node.Status) (hops int64) {
	for id := range nodes {
		for port := range nodes[id].Ports {
			hops += nodes[id].Ports[port].TxDataPackets
		}
	}
	return hops
}

// notePorts reports whether some port has a queue, and sent for half of the step or more. On a link that loses frames by
// chance any frame counts: one lost pause, or one grant that gets through, might end any stall.
func (m *motion) notePorts(step span, nodes []node.Status) (busy bool) {
	if m.sent == nil {
		m.chancy = m.findChancy()
		for id := range nodes {
			m.sent = append(m.sent, make([]units.Bytes, len(nodes[id].Ports)))
		}
	}
	for id := range nodes {
		for port := range nodes[id].Ports {
			c := &nodes[id].Ports[port]
			sent := c.TxBytes - m.sent[id][port]
			m.sent[id][port] = c.TxBytes
			switch {
			case busy || sent == 0:
			case m.chancy[engine.End{Node: id, Port: port}]:
				busy = true
			case c.QueueBytes > 0:
				rate := m.rate(uint32(id), port, step.from)
				busy = rate > 0 && 8*float64(sent) >= rate*step.length().Seconds()/2
			}
		}
	}
	m.sentAt = step.to
	return busy
}

// framesInFlight returns their number by the books.
func framesInFlight(nodes []node.Status) (frames int64) {
	for id := range nodes {
		c := &nodes[id].Counters
		frames += c.Originated - c.Delivered
		for _, drops := range c.Drops {
			frames -= drops
		}
	}
	return frames
}
