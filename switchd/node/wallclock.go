package node

import (
	"gselab/switchd/device"
	"gselab/switchd/units"
)

// This file has what a node needs on the wall clock, where it may run for weeks and its links are real.

// LongestRun is how long such a node can run. Its times must stay well below units.Never.
const LongestRun = 20 * 24 * 3600 * units.Second

// Reach says that the node has handled every event before now. A timer more than units.MaxTime after the latest such call never comes.
func (n *Node) Reach(now units.Time) {
	n.now = now
	n.agenda.Rebase(now)
	n.awaitChange() // it may have been too far off until now
}

// Plug says whether a port's real link is there. The node has handled every event before now.
func (n *Node) Plug(now units.Time, port int, present bool) {
	t := n.tap(port)
	if t.unplugged != present {
		return
	}
	n.now, t.unplugged = now, !present
	if !t.foundDown {
		n.device.Carrier(now, port, present)
	}
}

// Lose counts frames that a port's real link has lost, or brought and the device cannot take. The port is -1 if it is not known.
func (n *Node) Lose(port int, reason device.DropReason, frames int64) {
	if port < 0 || port >= len(n.cables) {
		n.drops[reason] += frames
		return
	}
	n.lose(n.tap(port), reason, frames)
}
