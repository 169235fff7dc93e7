package node

import (
	"fmt"
	"slices"

	"gselab/switchd/device"
	"gselab/switchd/frame"
	"gselab/switchd/units"
)

// NodeDown takes a node's links down and loses all its state but its counters.
// Its neighbours are given a LinkDown. It returns as a new device.
const NodeDown FaultKind = "node-down"

// Revive makes a node anew in another process, at the time that one of its
// outages ends. last is its Status from during that outage. The application is
// new too, and is first taken through the part of its script that is over.
func Revive(spec *Spec, pool *frame.Pool, app device.Application, wires Wires, now units.Time, last *Status) (*Node, error) {
	outages := spec.NodeOutages()
	over := outages[:outages.ended(now)]
	if len(over) == 0 || over[len(over)-1].Until != now || len(last.Ports) != len(spec.Ports) {
		return nil, fmt.Errorf("%s does not return at %v, or not with these counters", spec.Name, now)
	}
	n, err := prepare(spec, pool, app, wires, now)
	if err != nil {
		return nil, err
	}
	n.device, n.past, n.captured = absent{n}, &device.Counters{}, last.Captured
	n.paths = last.Paths
	device.CopyCounters(n.past, &last.Counters)
	if n.host != nil {
		n.host.replay(n.lastAwake(over), over[len(over)-1].At)
	}
	return n, nil
}

// lastAwake returns the time from which a host's timers waited, up to the last of its outages.
func (n *Node) lastAwake(over Outages) units.Time {
	asleep := slices.Clone(n.freezes)
	for _, o := range over {
		asleep = append(asleep, Outage{o.At, o.Until + n.spec.Settings.Switch.DetectionDelay})
	}
	return merge(asleep).next(over[len(over)-1].At)
}

func (n *Node) scheduleNodeOutages() {
	outages := n.spec.NodeOutages()
	if (len(outages) > 0 || n.spec.Changeable) && n.app != nil && n.host == nil {
		n.host = &host{app: n.app, due: units.Never, underWay: map[int]bool{}}
		n.app = n.host
	}
	for i, o := range outages {
		n.plan(o.At, n.die)
		n.plan(o.Until, func() { n.restart(i + 1) })
	}
}

func (n *Node) die() {
	last := &device.Counters{}
	n.snapshot(n.now, last)
	last.Drops[device.DropNodeDown] += int64(n.device.Held())
	clearGauges(last)
	n.device, n.past = absent{n}, last
	n.clearTimers()
	clear(n.sightings)
	if n.host != nil {
		last.NIC.MessagesFailed += n.host.crash(n.now)
	}
}

// restart builds the device for the restarts-th time after the first.
func (n *Node) restart(restarts int) {
	var outside device.World = (*world)(n)
	var renumbered *renumbering
	if n.host != nil {
		n.host.readyAt = n.now + n.spec.Settings.Switch.DetectionDelay
		n.host.tellOfReturn(n.now)
	}
	if n.host != nil && !n.spec.Foreign { // another stack numbers its own queue pairs
		renumbered = newRenumbering(outside, restarts)
		outside = renumbered
	}
	if err := n.build(outside); err != nil {
		panic(fmt.Sprintf("a device that was built once cannot be built again: %v", err))
	}
	if renumbered != nil {
		renumbered.Device, n.device = n.device, renumbered
	}

	// A device is built with its ports up, and would tell each port of the loss
	// of the others. A real one starts with them down, so that is neither sent nor counted.
	n.booting = true
	for port := range n.cables {
		n.cables[port].tap.foundDown = true
		n.device.Carrier(n.now, port, false)
	}
	n.booting = false
	var unreal device.Counters
	n.device.Snapshot(n.now, &unreal)
	unreal.Originated -= int64(n.device.Held())
	subtractCounts(n.past, &unreal)
}

// absent stands in for the device of a node that is down.
type absent struct{ node *Node }

func (absent) Wake(units.Time, device.Timer)        {}
func (absent) Carrier(units.Time, int, bool)        {}
func (absent) Impair(units.Time, device.Impairment) {}
func (absent) Held() int                            { return 0 }

// Receive is called only if a neighbour was not given its part of the fault.
func (a absent) Receive(_ units.Time, _ int, f *frame.Frame) {
	a.node.drops[device.DropNodeDown]++
	a.node.pool.Free(f)
}

func (a absent) Snapshot(_ units.Time, into *device.Counters) {
	*into = device.Counters{Ports: append(into.Ports[:0], make([]device.PortCounters, len(a.node.cables))...)}
}
