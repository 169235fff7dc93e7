package node

import "gselab/switchd/device"

// LinkDown destroys what is on a link or is sent into it, and takes the carrier
// away once the detection delay has passed. Both ends are given the fault.
const LinkDown FaultKind = "link-down"

// Way is a direction of a link, as one of its ends sees it.
type Way int8

// The ways. Only the end that receives nothing loses its carrier.
const (
	BothWays Way = 0
	Outbound Way = 1
	Inbound  Way = -Outbound
)

// scheduleLinkOutages tells the device of each state that lasts the detection
// delay. A shorter outage destroys frames and goes unnoticed.
func (n *Node) scheduleLinkOutages() {
	for port := range n.cables {
		out, in := n.spec.wayOutages(port, Outbound), n.spec.wayOutages(port, Inbound)
		if len(out)+len(in) == 0 {
			continue
		}
		t, delay := n.tap(port), n.spec.Settings.Switch.DetectionDelay
		t.outages, t.inbound = out, in
		countDoomed := func() {
			n.lose(t, device.DropLinkDown, t.doomed)
			t.doomed = 0
		}
		for _, o := range out {
			n.plan(o.At, countDoomed)
		}
		for _, o := range in {
			if o.At+delay < o.Until {
				n.plan(n.freezes.after(o.At+delay), func() { n.detect(port, true) })
			}
			if o.Until+delay < in.next(o.Until) {
				n.plan(n.freezes.after(o.Until+delay), func() { n.detect(port, false) })
			}
		}
	}
}

func (n *Node) detect(port int, down bool) {
	if t := n.cables[port].tap; t.foundDown != down {
		t.foundDown = down
		if !t.unplugged {
			n.device.Carrier(n.now, port, !down)
		}
	}
}
