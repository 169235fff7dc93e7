package node

// NodeFreeze stops a node and keeps its state and its carrier. Frames that
// arrive are lost. Timers, and news of carriers and impairments, wait for the thaw.
const NodeFreeze FaultKind = "node-freeze"

func (n *Node) scheduleFreezes() {
	n.freezes = n.spec.outagesOf(NodeFreeze)
	for _, o := range n.freezes[n.freezes.ended(n.now):] {
		n.plan(max(o.At, n.now), func() { n.thawAt, n.postponed = o.Until, nil })
	}
	for port := 0; port < len(n.cables) && len(n.freezes) > 0; port++ {
		n.tap(port)
	}
}

// postpone has a timer that is due wait for the thaw.
func (n *Node) postpone(slot int) {
	n.agenda.Set(slot, n.thawAt)
	n.postponed = append(n.postponed, slot)
}

// recallPostponed makes the timers that wait for the thaw due again, as its time may change.
func (n *Node) recallPostponed() {
	if n.now < n.thawAt {
		for _, slot := range n.postponed {
			n.agenda.Set(slot, n.now)
		}
	}
	n.postponed = nil
}
