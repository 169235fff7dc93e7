package chassis

import (
	"gselab/switchd/device"
	"gselab/switchd/frame"
	"gselab/switchd/units"
)

// Watcher is told of a frame, which stays its owner's.
type Watcher func(now units.Time, port *Port, f *frame.Frame)

// HoldQueue is asked about each frame of a priority whose turn at the wire has
// come, and reports whether it takes the frame over so that others may pass.
// It hands its frames back with PutBack, and registers them with Holds.
type HoldQueue func(now units.Time, out *Port, f *frame.Frame) bool

// hooks are what few schemes use. The others pay one test for them all.
type hooks struct {
	onArrive, onDepart []Watcher
	holdQueues         []HoldQueue
	trace              func(*device.Event)
	event              device.Event
}

func (c *Chassis) ensureHooks() *hooks {
	if c.hooks == nil {
		c.hooks = new(hooks)
	}
	return c.hooks
}

// OnArrive asks to be told of each frame that has come off a link, before it is handled.
func (c *Chassis) OnArrive(w Watcher) {
	h := c.ensureHooks()
	h.onArrive = append(h.onArrive, w)
}

// OnDepart asks to be told of each frame that starts to leave, after the Owner.
func (c *Chassis) OnDepart(w Watcher) {
	h := c.ensureHooks()
	h.onDepart = append(h.onDepart, w)
}

// AddHoldQueue adds a hold queue to every port. It sees what was queued with Send, not what the Owner produces.
func (c *Chassis) AddHoldQueue(q HoldQueue) {
	h := c.ensureHooks()
	h.holdQueues = append(h.holdQueues, q)
}

func notify(watchers []Watcher, now units.Time, port *Port, f *frame.Frame) {
	for _, w := range watchers {
		w(now, port, f)
	}
}

func (p *Port) takenAside(now units.Time, f *frame.Frame, lane int) bool {
	if lane >= frame.Priorities {
		return false
	}
	for _, takes := range p.chassis.hooks.holdQueues {
		if takes(now, p, f) {
			if Traced(p.chassis) {
				Tell(p.chassis, device.SetAside, now, p, f)
			}
			return true
		}
	}
	return false
}

// PutBack empties a hold queue, all of one priority, into the front of their lane.
func (p *Port) PutBack(now units.Time, frames *frame.Queue) {
	if frames.Head() == nil {
		return
	}
	index := frames.Head().Priority
	l, counted := &p.lanes[index], frame.Queue{}
	for frames.Head() != nil {
		f := frames.Pop()
		l.bytes += units.Bytes(f.Size)
		p.Counters.QueueBytes += units.Bytes(f.Size)
		counted.Push(f)
	}
	l.frames.Prepend(&counted)
	p.backlog |= 1 << index
	p.awaitWire(now)
}
