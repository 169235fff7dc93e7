// Package control is the conversation between the orchestrator and a daemon:
// a stream of gob-encoded Requests, each answered by one Reply, and the
// daemon's side of it.
package control

import (
	"time"

	"gselab/switchd/device"
	"gselab/switchd/internal/lockstep"
	"gselab/switchd/node"
	"gselab/switchd/units"
)

// Version changes with any change to the messages or to the links' trailer.
const Version = 8

// Request has exactly one field set, besides Notices.
type Request struct {
	// Notices are for a CoupledApplication, which takes them first.
	Notices []any

	Load    *Load
	Advance *Advance
	Alone   *Alone
	Change  *Change
	// Resume goes on with a step that was not done.
	Resume bool
	// Count asks for Reply.InFlight, between steps.
	Count bool
	// Rewired says, between steps, that links may have been made or taken away.
	Rewired bool
	// Begin starts a node on the wall clock, whose time zero that is. An Advance then only samples it.
	Begin time.Time
}

// Load replaces the daemon's node with a new one.
type Load struct {
	Version     int
	Lab, Scheme string
	Spec        node.Spec
	// Peers names the node at the other end of each port.
	Peers []string
	// Script is for the application, and is empty on a switch.
	Script []byte
	// Sequels are those of the changes so far.
	Sequels [][]byte
	// Coupled says that the application is a CoupledApplication.
	Coupled bool
	// Groups has every added group of counters, so that a daemon that lacks one cannot decode the request.
	Groups device.AddedCounters

	// At is zero, unless the node returns from an outage with the status Last.
	At   units.Time
	Last node.Status

	// Wait is for Server.RunAlone: how long after all its links are up a host begins its script.
	Wait units.Time
}

// Advance begins a step; see lockstep.Stepper.Begin.
type Advance struct {
	To, Quiet units.Time
	// Sample asks for Reply.Status and Reply.Report. Reading them restarts the recent peaks.
	Sample bool
}

// Reply answers a Request.
type Reply struct {
	// Failure says why the node cannot go on.
	Failure string

	// Done says that the step has ended. A daemon also answers when a step has
	// taken a while, to show that it lives, and then waits to be resumed.
	Done    bool
	Tallies []lockstep.Tally

	// The rest of a step's reply is set when it is done.

	// Next is the time of the node's next event, or on the wall clock the time that it has reached.
	Next   units.Time
	Status *node.Status
	// Report is from the application.
	Report []byte

	InFlight int

	// Posted is from a CoupledApplication. It comes, with Next, in any reply.
	Posted any
	// Sent answers Alone.
	Sent bool
}
