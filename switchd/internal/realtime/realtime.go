// Package realtime runs one node on the wall clock. Its links carry plain Ethernet frames, and it waits for no neighbour.
//
// The node works in rounds: it reads the packets that have come, handles the events that are due, sends, and sleeps.
// Each event is handled at its own time, however late the round is, so a late node catches up and keeps its links' rates.
//
//	realtime.go  the rounds
//	frames.go    packets become arrivals, and departures packets
//	batching.go  a busy node wakes less often
//	change.go    faults that are given while it runs
package realtime

import (
	"runtime"
	"time"

	"gselab/switchd/device"
	"gselab/switchd/frame"
	"gselab/switchd/node"
	"gselab/switchd/units"
)

const (
	// early is how far ahead of the clock a round goes, since a shorter sleep cannot be had.
	early = 50 * units.Microsecond
	// longestSleep bounds the time between two calls of Node.Reach.
	longestSleep = 10 * units.Second
)

// Links are a node's interfaces. A Linux host's network stack is the port after the last.
type Links interface {
	// Read hands over the packets that wait, each with the time at which it came, and returns how many more found no room.
	// A packet is valid during the call only, and is nil if it was too long to keep.
	Read(take func(port int, packet []byte, came time.Time)) (overruns int64)
	// Send queues a packet, whose bytes are valid until Flush returns.
	Send(port int, packet []byte)
	// Flush tells of each packet that its interface refused.
	Flush(refused func(port int, tooLong bool))
	// Carriers tells of every port's carrier, at first and whenever one may have changed.
	Carriers(tell func(port int, up bool))
	// Wait returns when a carrier has changed, Wake was called or the timeout has passed, and with forPackets when one has come.
	Wait(timeout time.Duration, forPackets bool)
	// Wake may be called from any goroutine.
	Wake()
}

// Runner runs a node. Once Run has begun, other goroutines reach it only through Do.
type Runner struct {
	node  *node.Node
	links Links
	pool  frame.Pool
	work  chan func()

	began time.Time
	// reached is the time before which every event has been handled. The node's times count from began.
	reached, rebased units.Time
	// stride is the most that one round advances, so that a node that is behind still hears of a pause in time.
	stride   units.Time
	stopped  bool
	lateness node.Lateness

	batcher batcher
	ports   []port
	outbox  outbox
	// asked has the times of each fault as they were given.
	asked []node.Outage
}

// New makes the node of spec, whose Lateness is above zero. app is nil on a switch.
func New(spec *node.Spec, app device.Application, links Links) (r *Runner, err error) {
	r = &Runner{links: links, work: make(chan func(), 1), stride: spec.Lateness / 2, ports: make([]port, len(spec.Ports))}
	r.batcher = newBatcher(spec.Ports, r.stride)
	r.noteAsked(spec.Faults)
	r.node, err = node.New(spec, &r.pool, app, (*wires)(r))
	return r, err
}

// Run has the node's time count from began, and returns after Stop.
func (r *Runner) Run(began time.Time) {
	// This is on the monotonic clock, even if began comes from another process.
	r.began = time.Now().Add(-time.Since(began))
	// The kernel places one busy thread better than several that take turns.
	runtime.LockOSThread()
	defer runtime.UnlockOSThread()
	for !r.stopped {
		if sleep := r.round(time.Now()); sleep > 0 && r.batcher.isBusy(r.reached) {
			r.links.Wait(durationOf(r.batcher.gather), false)
		} else {
			r.links.Wait(sleep, true)
		}
		select {
		case work := <-r.work:
			r.round(time.Now())
			work()
			r.flush()
		default:
		}
	}
}

// round returns how long the node may sleep.
func (r *Runner) round(wall time.Time) time.Duration {
	now := timeOf(wall.Sub(r.began))
	// What an idle node hears of happens now, and not when it fell asleep.
	r.reached = max(r.reached, min(r.node.Next(), now-r.stride))
	if r.reached-r.rebased >= longestSleep {
		r.rebased = r.reached
		r.node.Reach(r.reached)
	}
	r.links.Carriers(r.plug)
	if overruns := r.links.Read(func(port int, packet []byte, came time.Time) {
		r.batcher.moved += units.Bytes(len(packet))
		waited := timeOf(wall.Sub(came))
		if now-waited < r.reached-early { // its event will not show how long that was
			r.lateness.Observe(waited)
		}
		r.receive(port, packet, now-waited)
	}); overruns > 0 {
		r.lateness.Overruns += overruns
		r.node.Lose(-1, device.DropBufferFull, overruns)
	}
	until := max(r.reached, min(now+early, r.reached+r.stride+early))
	for at := r.node.Next(); at < until; at = r.node.Next() {
		r.lateness.Observe(now - at)
		r.node.RunBefore(at + 1)
	}
	r.reached = until
	r.flush()
	return durationOf(min(r.node.Next()-timeOf(time.Since(r.began)), longestSleep))
}

func durationOf(t units.Time) time.Duration { return time.Duration(t / units.Nanosecond) }

func timeOf(d time.Duration) units.Time { return units.Time(d) * units.Nanosecond }

func (r *Runner) plug(port int, up bool) {
	r.ports[port].up = up
	r.node.Plug(r.reached, port, up)
}

// Do has the runner call work between two rounds, and waits for that.
func (r *Runner) Do(work func()) {
	done := make(chan struct{})
	r.work <- func() {
		r.node.Reach(r.reached)
		work()
		close(done)
	}
	r.links.Wake()
	<-done
}

// The other methods are for the work of Do.

// Stop makes Run return.
func (r *Runner) Stop() { r.stopped = true }

// Node returns the node.
func (r *Runner) Node() *node.Node { return r.node }

// Now returns the node's time, which is behind the clock while the node is late.
func (r *Runner) Now() units.Time { return r.reached }

// Plugged reports whether every port has a carrier.
func (r *Runner) Plugged() bool {
	for i := range r.ports {
		if !r.ports[i].up {
			return false
		}
	}
	return true
}

// Status returns the node's, with its lateness so far.
func (r *Runner) Status() *node.Status {
	status := new(node.Status)
	r.node.Status(r.reached, status)
	status.Lateness = new(r.lateness)
	return status
}
