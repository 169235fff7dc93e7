// Package node runs a device: it keeps the device's events in order, plays the
// part of its cables, and applies faults. Both engines use it unchanged, which
// is why they give the same results.
package node

import (
	"fmt"

	"gselab/switchd"
	"gselab/switchd/device"
	"gselab/switchd/frame"
	"gselab/switchd/internal/agenda"
	"gselab/switchd/internal/prefetch"
	"gselab/switchd/units"
)

// Wires take a node's frames to its neighbours.
type Wires interface {
	// Carry takes over a frame that starts to leave now and has left at doneAt.
	Carry(port int, f *frame.Frame, doneAt units.Time)
}

// Events at one time are handled in the order of their slots: faults, then
// arrivals by port, then timers by number.
const (
	faultSlot       = 0
	firstArrival    = 1
	timersInReserve = 4
)

// Node is a device with its agenda and its cables.
type Node struct {
	agenda     agenda.Agenda
	now        units.Time
	device     device.Device
	cables     []cable
	firstTimer int
	// firedSlot is the slot of the timer that last woke the device, until it is set again.
	firedSlot int
	// thawAt is the end of the latest freeze to have begun.
	thawAt units.Time
	// events counts those of the last RunBefore.
	events int
	due    due
	// cluster is nil unless the node is a coupled host in a mesh.
	cluster *cluster
	// worker is nil unless the node is taking its turn beside other threads.
	worker *worker
	// lent is what pool points to in a mesh: the pool of the worker that last ran the node.
	lent  frame.Pool
	wires Wires

	spec     *Spec
	pool     *frame.Pool
	changes  []change
	drops    [device.DropReasons]int64
	captured []Captured
	paths    []device.PathRecord

	freezes Outages
	// postponed has the slots of the timers that wait for thawAt.
	postponed []int
	// sightings has, for each DropNth, the frames of its type so far.
	sightings []int

	app device.Application
	// host is nil unless the node is a host that may go down.
	host *host
	// past holds the counters of the node's earlier devices, or is nil.
	past    *device.Counters
	booting bool
	kernel  kernel
	// connections is nil unless the node is a Linux host whose RoCE is the NIC's.
	connections *connections
}

// New builds the device that spec describes. The application is nil on a switch.
func New(spec *Spec, pool *frame.Pool, app device.Application, wires Wires) (*Node, error) {
	n, err := prepare(spec, pool, app, wires, 0)
	if err != nil {
		return nil, err
	}
	if err := n.build((*world)(n)); err != nil {
		return nil, fmt.Errorf("%s: %w", spec.Name, err)
	}
	return n, nil
}

// prepare makes all of a node but its device.
func prepare(spec *Spec, pool *frame.Pool, app device.Application, wires Wires, now units.Time) (*Node, error) {
	ports := len(spec.Ports)
	if ports > device.MaxPorts {
		return nil, fmt.Errorf("%s has %d ports; the limit is %d", spec.Name, ports, device.MaxPorts)
	}
	n := &Node{
		now:        now,
		app:        app,
		wires:      wires,
		cables:     make([]cable, ports),
		firstTimer: firstArrival + ports,
		spec:       spec,
		pool:       pool,
	}
	if spec.Linux {
		n.firstTimer++
	}
	for i, port := range spec.Ports {
		if port.Delay <= 0 || port.Rate <= 0 {
			return nil, fmt.Errorf("%s port %d: a link's rate and delay must be above zero", spec.Name, i)
		}
		n.cables[i] = cable{dueAt: units.Never, delay: port.Delay, node: n, port: int32(i)}
	}
	if err := n.tapCaptured(); err != nil {
		return nil, err
	}
	n.clearTimers()
	return n, n.schedule(spec.Faults)
}

func (n *Node) build(outside device.World) (err error) {
	if n.spec.Linux && !n.spec.Foreign {
		return n.buildConnected(outside)
	}
	n.device, err = switchd.New(&n.spec.Config, n.watched(outside), n.pool, n.app)
	return err
}

// clearTimers leaves only the arrivals on the agenda.
func (n *Node) clearTimers() {
	n.agenda = agenda.New(n.firstTimer + len(n.cables) + timersInReserve)
	if n.spec.Lateness > 0 {
		n.agenda.Rebase(n.now)
	}
	n.postponed = nil
	for port := range n.cables {
		n.agenda.Set(firstArrival+port, n.cables[port].dueAt)
	}
	if n.spec.Linux {
		n.awaitKernel()
	}
}

// Arrive takes a frame whose last bit left the neighbour at departedAt. Frames
// of one port must come in order, and before the node has run past their arrival.
func (n *Node) Arrive(port int, f *frame.Frame, departedAt units.Time) {
	n.arrive(port, f, departedAt, nil)
}

func (n *Node) arrive(port int, f *frame.Frame, departedAt units.Time, sender *worker) {
	c := &n.cables[port]
	f.At = departedAt + c.delay
	if c.tap != nil && len(c.tap.delays) > 0 {
		f.At = c.tap.delayed(f, departedAt, n.spec.Ports[port].Rate)
	}
	c.push(f, f.At, sender)
}

// Now returns the time of the event being handled, or else of the last one.
func (n *Node) Now() units.Time { return n.now }

// Next returns the time of the next event, or units.Never.
func (n *Node) Next() units.Time {
	_, at := n.agenda.First()
	return at
}

// RunBefore handles every event before limit.
func (n *Node) RunBefore(limit units.Time) {
	for n.events = 0; ; n.events++ {
		slot, at := n.agenda.First()
		if at >= limit {
			return
		}
		if at < n.now {
			panic(fmt.Sprintf("node %s: an event at %d ps lies in the past of %d ps", n.spec.Name, at, n.now))
		}
		n.now = at
		switch {
		case slot >= n.firstTimer && at < n.thawAt:
			n.postpone(slot)
		case slot >= n.firstTimer:
			n.wake(slot)
		case slot == faultSlot:
			n.applyChanges()
		default:
			n.receive(slot - firstArrival)
		}
	}
}

// wake clears a timer only afterwards, as most are set again.
func (n *Node) wake(slot int) {
	n.firedSlot = slot
	n.device.Wake(n.now, device.Timer(slot-n.firstTimer))
	if n.firedSlot == slot {
		n.agenda.Set(slot, units.Never)
	}
}

func (n *Node) receive(port int) {
	if port == len(n.cables) {
		n.receiveFromKernel()
		return
	}
	c := &n.cables[port]
	f := c.frames.Pop()
	prefetch.Of(c.frames.Head())
	c.dueAt = f.At
	n.agenda.Set(firstArrival+port, c.dueAt)
	if c.tap != nil && !n.arrives(c.tap, f) {
		n.destroy(port, f)
		return
	}
	n.device.Receive(n.now, port, f)
}

// world is a Node as its device sees it.
type world Node

func (w *world) Send(port int, f *frame.Frame, doneAt units.Time) {
	if port == len(w.cables) {
		(*Node)(w).sendToKernel(f)
		return
	}
	switch c := &w.cables[port]; {
	case c.tap != nil && !(*Node)(w).survives(port, f, doneAt):
		(*Node)(w).destroy(port, f)
	case c.far != nil && c.far.tap == nil:
		c.far.push(f, doneAt+c.far.delay, w.worker)
	default:
		w.wires.Carry(port, f, doneAt)
	}
}

func (w *world) WakeAt(timer device.Timer, at units.Time) {
	slot := w.firstTimer + int(timer)
	switch at = max(at, w.now); {
	case slot == w.firedSlot:
		w.firedSlot = faultSlot
		w.agenda.Set(slot, at)
	case w.agenda.IsClear(slot):
		w.agenda.Advance(slot, at)
	default:
		w.agenda.Set(slot, at)
	}
}
