// Package traffic turns workloads into flows, and plays them on a NIC.
//
//	workload.go, check.go   an entry of a lab's traffic list is completed and checked
//	pattern*.go             its pattern says who sends to whom; collective.go has what jobs share
//	program_source.go       or it gives a program (internal/program), whose ranks make their messages as they run
//	generate.go             the entries become a lab's flows (flow.go) and programs (program.go); after.go orders them
//	script.go, compiler.go  those become a script for each host; sequel.go adds to one, as sequence.go numbers it
//	script_stream.go        a script gives its flows as they fall due, as a stream of operations (internal/stream)
//	jobs_stream.go          and runs its ranks (internal/job)
//	player.go               a host plays a stream on its NIC, and on its server's links (server_link.go)
//	follower.go             what the ranks report becomes steps and critical paths (path.go)
package traffic

import (
	"gselab/switchd/device"
	"gselab/switchd/units"
)

// Flow is one message from one host to another, and one row of flows.csv.
type Flow struct {
	// ID numbers the flows of a lab from zero.
	ID int
	// Group is the index of the traffic entry that made the flow.
	Group int
	// The bytes go from Src to Dst, whatever the operation.
	Src, Dst uint32
	Size     units.Bytes
	// Start is when the flow is posted, or the earliest for one that waits.
	Start     units.Time
	Priority  uint8
	Operation device.Operation
	// Connection, unless zero, names a lasting connection among the group's from Src to Dst.
	Connection uint8
	// InServer says that the bytes stay off the fabric. They then take Rounds of the server's delays, if that is above one.
	InServer bool
	Rounds   uint16
	// Job and Iteration count from zero, within the group.
	Job       uint16
	Iteration uint32
	// Label is the port by which an ns-3 file marks a kind of flow, or zero. It is not on the wire.
	Label uint16
	// Copies, unless zero, is the number of flows in a row that carry the same bytes from Src.
	Copies uint16
	// Rate, unless zero, limits its message bytes.
	Rate units.Rate

	// OfProgram says that a rank of a Program posts it, when that can. It has no triggers.
	OfProgram bool
	// AfterEntry says that After is only the end of another entry. It is among the first flows of its own.
	AfterEntry bool
	// Repeats, unless zero, says that it stands for so many messages of a sketched Program. Each has an Outcome of its own.
	Repeats uint32

	// After holds the flow back, unless it is zero. A flow that has it may wait for Also too.
	After, Also Wait
	// OnCompleted fires when the poster has the last acknowledgement, and
	// OnDelivered when Dst has the last byte. A flow that fails fires nothing more.
	OnCompleted, OnDelivered Trigger
	// Joins fires like OnCompleted, for all flows of an entry that another waits for.
	Joins Trigger
}

// Messages returns how many the flow stands for.
func (f *Flow) Messages() int64 { return int64(max(f.Repeats, 1)) }

// Bytes returns those of all its messages.
func (f *Flow) Bytes() units.Bytes { return f.Size * units.Bytes(f.Messages()) }

// Trigger counts the events that fire it. Zero is none. A pattern numbers its
// own from 1, without large gaps, and Generate makes them differ across the lab.
//
// Any hosts may fire one and wait for it: Scripts adds the messages that tell them.
type Trigger uint32

// Wait ends Delay after Trigger has fired for the Count'th time. Count is at least 1.
type Wait struct {
	Trigger Trigger
	Count   uint32
	Delay   units.Time
}

// Poster returns the host that posts the flow: the sender, unless the receiver fetches.
func (f *Flow) Poster() uint32 {
	if f.Operation.Fetches() {
		return f.Dst
	}
	return f.Src
}

// Triggers returns the length of a list that the flows' triggers can index.
func Triggers(flows []Flow) int {
	var last Trigger
	for i := range flows {
		f := &flows[i]
		last = max(last, f.After.Trigger, f.Also.Trigger, f.OnCompleted, f.OnDelivered, f.Joins)
	}
	return int(last) + 1
}

// Outcome is how a flow ended.
type Outcome struct {
	Flow       int
	Start, End units.Time
	// Failure says why the flow failed, and is empty if it completed.
	Failure string
}

// Report is a host's news since its last report. It survives encoding/gob.
type Report struct {
	// Ended is in order of end.
	Ended []Outcome
	Lost  []Loss
	// Posted has the new flows that are still under way, with only their Start.
	Posted []Outcome
	// Idle says that the host will post nothing more unless a message reaches it,
	// and has none under way.
	Idle bool
	// Working says that a host with ranks or a server has something under way that the fabric does not show.
	Working bool
	// Marks is in order of time.
	Marks []Mark
}
