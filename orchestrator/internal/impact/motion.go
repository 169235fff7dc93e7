package impact

import (
	"gselab/switchd/node"
	"gselab/switchd/units"
)

// motion finds when a fabric last did something that is, or may lead to, progress. Pauses, probes and
// requests repeat without end, so they count only while they keep a port busy.
type motion struct {
	*fabric
	// movedAt is the end of the last step in which anything moved.
	movedAt units.Time
	events  int64
	// least is the smallest backlog since the last event.
	least units.Bytes
	// sent has each node's bytes by port, as of sentAt. Only steps without an event read them.
	sent   [][]units.Bytes
	sentAt units.Time
}

func (m *motion) observe(step span, nodes []node.Status) {
	if events := countEvents(nodes); events != m.events {
		m.events, m.movedAt = events, step.to
		return
	}
	backlog, first := backlogOf(nodes), m.sent == nil || m.sentAt != step.from
	if first || backlog < m.least {
		m.least, m.movedAt = backlog, step.to
	}
	if m.notePorts(step, nodes) && !first {
		m.movedAt = step.to
	}
}

func countEvents(nodes []node.Status) (events int64) {
	for id := range nodes {
		c := &nodes[id].Counters
		events += int64(c.NIC.GoodputBytes+c.NIC.DiscardedBytes) + c.NIC.AckTimeouts + c.NIC.RetransmittedPackets +
			c.NIC.MessagesCompleted + c.NIC.MessagesFailed + c.NIC.ReadRequests + c.SilentFailures
		for port := range c.Ports {
			events += c.Ports[port].TxDataPackets
		}
	}
	return events
}

// backlogOf returns the bytes that wait anywhere. A node's own frames are in its queues and not in its packet memory.
func backlogOf(nodes []node.Status) (backlog units.Bytes) {
	for id := range nodes {
		var queued units.Bytes
		for port := range nodes[id].Ports {
			queued += nodes[id].Ports[port].QueueBytes
		}
		backlog += max(queued, nodes[id].BufferBytes)
	}
	return backlog
}

// notePorts reports whether some port has a queue, and sent for half of the step or more.
func (m *motion) notePorts(step span, nodes []node.Status) (busy bool) {
	for id := len(m.sent); id < len(nodes); id++ {
		m.sent = append(m.sent, make([]units.Bytes, len(nodes[id].Ports)))
	}
	for id := range nodes {
		for port := range nodes[id].Ports {
			c := &nodes[id].Ports[port]
			if sent := c.TxBytes - m.sent[id][port]; sent > 0 && c.QueueBytes > 0 {
				rate := m.rate(uint32(id), port, step.from)
				busy = busy || rate > 0 && 8*float64(sent) >= rate*step.length().Seconds()/2
			}
			m.sent[id][port] = c.TxBytes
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
