package node

import "gselab/switchd/internal/prefetch"

// A large fabric does not fit in the cache, and a node's turn would begin with a wait
// for each part of its state. So a mesh starts to load them all a turn ahead.

// warmable is a device that can do so.
type warmable interface {
	Warm()
	WarmQueues()
}

// busy reports whether the last turn had events enough to pay for that.
func (n *Node) busy() bool { return n.events > len(n.cables)/2 }

func (n *Node) warm() {
	if n.busy() {
		n.load()
	}
}

func (n *Node) load() {
	for port := range n.cables {
		prefetch.Of(n.cables[port].frames.Head())
		prefetch.Of(n.cables[port].far)
	}
	n.agenda.Warm()
	if d, can := n.device.(warmable); can {
		d.Warm()
	}
}

// warmQueues follows the pointers that warm has loaded.
func (n *Node) warmQueues() {
	if !n.busy() {
		return
	}
	for port := range n.cables {
		if far := n.cables[port].far; far != nil && far.frames.Head() != nil {
			prefetch.Of(far.frames.Tail())
		}
	}
	if d, can := n.device.(warmable); can {
		d.WarmQueues()
	}
}
