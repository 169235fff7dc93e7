// Package memory estimates what a lab needs in virtual time, and finds what the machine has.
package memory

import (
	"fmt"
	"runtime"

	"gselab/orchestrator/internal/engine"
	"gselab/switchd/units"
	"gselab/traffic"
)

// Size has the counts that decide a lab's memory.
type Size struct {
	Links int
	// Routes is the destinations of routes times the nodes that have routes.
	Routes int
	// Entries are those of the traffic.
	Entries, Faults, Schemes int
	traffic.Extent
	// Operations are those of all ranks in a step, and Stored those of their graphs. Of those, Read come from files.
	Operations, Stored, Read int64
	// QueuePairs are those of the ranks' connections.
	QueuePairs int64
}

// What each takes of the process's peak, with the garbage that awaits collection.
// They are fitted to the peaks in docs/reference/performance.md.
const (
	perProcess = 64 * units.MiB

	perLinkShared, perLink   = 4 * units.KiB, 20 * units.KiB
	perRouteShared, perRoute = 4, 32
	perFlowShared, perFlow   = 250, 150
	perWaitingFlowShared     = 250
	perPair                  = 1200
	perEntry, perFault       = 12 * units.KiB, 8 * units.KiB
	// Reading and writing them leaves garbage, which package heap lets grow before the first collection.
	garbagePerEntry, mostGarbage = 48 * units.KiB, 56 * units.MiB

	// A small fabric's garbage is a larger part of its peak.
	garbagePerLink, mostForLinksGarbage = 20 * units.KiB, 80 * units.MiB

	// An operation is stored once for the ranks that share it, and each counts what it waits for.
	perOperationShared, perOperation = 150, 8
	// A trace's file is kept, and its operations are first read into a draft, with their labels.
	perOperationRead = 220
	// A rank may have messages under way on all its connections at once.
	perQueuePair = 2800

	// The results of each further scheme are kept for the report.
	perEntryKept, perFaultKept, perFlowKept = 4 * units.KiB, 1 * units.KiB, 16
	perLinkKept, mostForLinksKept           = 32 * units.KiB, 8 * units.MiB

	// A live lab also keeps each entry's flows, and for each scheme a copy with its record.
	perFlowLiveShared, perFlowLive = 150, 400
)

// Need is an estimate of a process's peak memory.
type Need struct {
	// Shared is taken once, and PerRun by each scheme that is running.
	Shared, PerRun units.Bytes
	// Queued is what a run takes beyond that if its buffers fill. Most runs take little of it, so it refuses none.
	Queued units.Bytes
}

// Need returns the estimate for a lab of this size.
func (s Size) Need() Need {
	links, routes, flows := units.Bytes(s.Links), units.Bytes(s.Routes), units.Bytes(s.Flows)
	entries, faults := units.Bytes(s.Entries), units.Bytes(s.Faults)
	shared := links*perLinkShared + routes*perRouteShared + flows*perFlowShared + units.Bytes(s.Waiting)*perWaitingFlowShared +
		entries*perEntry + faults*perFault + min((entries+faults)*garbagePerEntry, mostGarbage) +
		units.Bytes(s.Stored)*perOperationShared + units.Bytes(s.Read)*perOperationRead
	kept := entries*perEntryKept + faults*perFaultKept + flows*perFlowKept + min(links*perLinkKept, mostForLinksKept)
	return Need{
		Shared: shared + units.Bytes(max(s.Schemes-1, 0))*kept,
		PerRun: links*perLink + min(links*garbagePerLink, mostForLinksGarbage) + routes*perRoute + flows*perFlow +
			units.Bytes(s.Pairs)*perPair + units.Bytes(s.Operations)*perOperation + units.Bytes(s.QueuePairs)*perQueuePair,
	}
}

// Live is the need of a live lab that holds so many flows.
func (n Need) Live(flows float64) Need {
	n.Shared, n.PerRun = n.Shared+units.Bytes(flows)*perFlowLiveShared, n.PerRun+units.Bytes(flows)*perFlowLive
	return n
}

// Apart is the need of runs that each load the lab anew, as a campaign's do.
func (n Need) Apart() Need { return Need{PerRun: n.Shared + n.PerRun, Queued: n.Queued} }

// Congested is the need of runs whose buffers fill.
func (n Need) Congested() Need { return Need{Shared: n.Shared, PerRun: n.PerRun + n.Queued} }

// String gives the need of one run.
func (n Need) String() string {
	text := "about " + Text(n.Of(1)) + " for one scheme in virtual time"
	if n.Queued > n.Of(1)/10 {
		text += ", and up to " + Text(n.Congested().Of(1)) + " if its buffers fill"
	}
	return text
}

// Of returns the memory for so many runs at once.
func (n Need) Of(runs int) units.Bytes { return perProcess + n.Shared + units.Bytes(runs)*n.PerRun }

// RunsIn returns how many runs fit in the memory at once, and at least 1.
func (n Need) RunsIn(memory units.Bytes) int {
	return max(1, int((memory-n.Of(0))/max(n.PerRun, 1)))
}

// AtOnce returns how many schemes to run side by side: one for each core,
// while together they stay within 2 GiB, and within the machine's memory.
func (n Need) AtOnce() int {
	available, _ := Available() // loading the lab has reported any error
	return min(n.RunsIn(min(available, 2*units.GiB)), n.Congested().RunsIn(available), runtime.GOMAXPROCS(0))
}

// Check returns an *engine.MissingError, which ends with the remedy, unless so many runs fit at once.
func (n Need) Check(runs int, available units.Bytes, remedy string) error {
	if n.Of(runs) <= available {
		return nil
	}
	who := "the lab needs"
	if runs > 1 {
		who = fmt.Sprintf("%d runs at once need", runs)
	}
	return engine.Missingf("%s about %s of memory, and %s is available; %s", who, Text(n.Of(runs)), Text(available), remedy)
}

// Text rounds an amount of memory for people to read.
func Text(amount units.Bytes) string {
	if amount < units.GiB {
		return fmt.Sprintf("%d MiB", amount/units.MiB)
	}
	return fmt.Sprintf("%.1f GiB", float64(amount)/float64(units.GiB))
}
