package trace

import (
	"slices"

	"gselab/orchestrator/internal/run/results"
	"gselab/switchd/units"
	"gselab/traffic"
)

// flow is one that is under way.
type flow struct {
	*traffic.Flow
	start units.Time
	ended bool
	// senders has one for each port of a host by which its packets have left.
	senders []*sender
	// packets counts those that it has sent, and fresh the bytes of those that went for the first time.
	packets int64
	fresh   units.Bytes
	// lastSent is when the latest left.
	lastSent units.Time
	// ports is in order, and hops is indexed like it.
	ports []Port
	hops  []*hop

	// asked is the trail of a fetch's request, once that has arrived.
	asked    *trail
	arrival  arrival
	progress Progress
	// downlinkBusy is port.busy of the link to its destination, at its start.
	downlinkBusy units.Time
	// replyLostAt is where a reply from its destination was last lost, or nil.
	replyLostAt *port
	// controlLostAt is the same of the fabric's own messages between its hosts.
	controlLostAt *port
	order         order
	// leader is the flow whose packets stand for this one's, if the fabric multicasts them.
	leader *flow
}

// hop is a port as one flow has found it.
type hop struct {
	port                 *port
	step                 int32
	packets, marks, lost int32
	// dropped is why the last of those was lost, if a device dropped it.
	dropped Drop
	// queued is what its packets waited there, waited that with the pauses, and travelled their time on the link.
	queued, waited, travelled units.Time
	// longest is the most that one of them queued.
	longest units.Time
	// busy is the time of its own packets, which left between from and until. busyBefore is port.busy at from.
	busy, from, until, busyBefore units.Time
	// held is what stages had held the last of them.
	held [len(heldStates)]units.Time
}

// heldStates are those in which a stage holds packets, and then lets many go at once.
var heldStates = [...]results.State{results.GrantWait, results.Reordering}

// hopAt returns the flow's hop at a port, which it first uses now, after so many links, if it has none.
func (f *flow) hopAt(p *port, now units.Time, step int32) *hop {
	i, found := slices.BinarySearch(f.ports, p.id)
	if !found {
		f.ports = slices.Insert(f.ports, i, p.id)
		f.hops = slices.Insert(f.hops, i, &hop{port: p, step: step, from: now, busyBefore: p.busy})
	}
	return f.hops[i]
}

// progressSteps is how many spans a Progress has at most.
const progressSteps = 32

// Progress has the bytes that arrived in each Step from a flow's start.
type Progress struct {
	Step  units.Time
	Bytes [progressSteps]units.Bytes
}

func (p *Progress) add(since units.Time, bytes units.Bytes) {
	for since >= p.Step*progressSteps {
		for i := range progressSteps / 2 {
			p.Bytes[i] = p.Bytes[2*i] + p.Bytes[2*i+1]
		}
		clear(p.Bytes[progressSteps/2:])
		p.Step *= 2
	}
	p.Bytes[since/p.Step] += bytes
}
