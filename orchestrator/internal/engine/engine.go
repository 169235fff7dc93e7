// Package engine is what the virtual and the container engine have in common.
// A run advances a Fabric step by step and reads its state after each, so
// sampling, stopping and results are the same code for both.
package engine

import (
	"context"
	"fmt"

	"gselab/switchd/node"
	"gselab/switchd/units"
	"gselab/traffic"
)

// Plan is one scheme of one lab, ready to run.
type Plan struct {
	Lab, Scheme string
	// Nodes is indexed by node ID, hosts first, with routes converged.
	Nodes []node.Spec
	// Scripts is indexed by host.
	Scripts []traffic.Script
	Links   []Link
	// Rails and Sites are those of the lab's topology, for its results.
	Rails, Sites int
	// Servers is zero if each host stands alone.
	Servers traffic.Servers
	// Linux has the hosts with a network stack, by ID.
	Linux map[int]Guest
	// RealTime is nil unless the nodes follow the wall clock.
	RealTime *RealTime

	// Flows is indexed by flow ID, and Groups by Flow.Group.
	Flows  []traffic.Flow
	Groups []string
	// Collectives is indexed like Groups, or is nil.
	Collectives []traffic.Collective
	// Programs are the groups whose ranks make their messages as they run.
	Programs []*traffic.Program
	Faults   []Fault
	Seed     uint64
	// Stop is the lab time after which flows are unfinished.
	Stop units.Time
	// Audit says that the lab asks for the audit.
	Audit bool
	// Fast asks the virtual engine to skip what is steady or repeats, which makes the results approximate.
	Fast bool
}

// Part returns the plan's traffic, to be added to that of others later by delay.
func (p *Plan) Part(delay units.Time) traffic.Part {
	return traffic.Part{Traffic: &traffic.Traffic{Flows: p.Flows, Programs: p.Programs}, Groups: len(p.Groups), Delay: delay}
}

// Link joins two ports.
type Link struct {
	Name string
	A, B End
	// Captured says that both ends record what they send.
	Captured bool
}

// End is one end of a link.
type End struct{ Node, Port int }

// Fault describes a fault for the results. The nodes have it in their specs.
type Fault struct {
	Kind, Target string
	// Until is units.Never for a fault that lasts.
	At, Until units.Time
	// Links are the indexes in Plan.Links of the links hit, and Nodes the IDs of
	// the nodes hit. A fault has one or the other.
	Links, Nodes []int
	// From, if set, is the end of the link whose frames alone are hit.
	From *End
	// Capacity is the share of their rate that they can still carry, on average:
	// 0 for what is down or frozen, 1 for a delay.
	Capacity float64
	// Met is what each of the Places is given, with its port.
	Met    node.Fault
	Places []End
}

// State is the whole fabric at one lab time.
type State struct {
	// Nodes is indexed by node ID.
	Nodes []node.Status
	// Outcomes are the flows that ended since the previous State, and Posted
	// those that began and are still under way.
	Outcomes, Posted []traffic.Outcome
	// Idle has each host's latest traffic.Report.Idle.
	Idle []bool
	// Marks are what the ranks did since the previous State.
	Marks []traffic.Mark
	// Lost are the messages that failed since then, and are no flows.
	Lost []traffic.Loss
	// Working says that a rank computes, or that a server's links are busy, which the fabric does not show.
	Working bool
	// Workers has the hosts that reported it, and Serving says that a server did.
	Workers []int
	Serving bool
	// Lasts says that Nodes stay as they are if the next Advance fails.
	Lasts bool
	// Threads is the most that the virtual engine has used at once so far.
	Threads int
	// Skips is nil unless the plan is Fast.
	Skips *Skips
}

// Add takes in a host's report.
func (s *State) Add(host int, r traffic.Report) {
	s.Outcomes, s.Posted, s.Idle[host] = append(s.Outcomes, r.Ended...), append(s.Posted, r.Posted...), r.Idle
	s.Marks, s.Working = append(s.Marks, r.Marks...), s.Working || r.Working
	if r.Working {
		s.Workers = append(s.Workers, host)
	}
	for _, loss := range r.Lost {
		loss.Src = uint32(host)
		s.Lost = append(s.Lost, loss)
	}
}

// Collect takes in the report of a host in this process.
func (s *State) Collect(host int, player *traffic.Player) {
	r := player.Report()
	s.Add(host, r)
	player.Reuse(&r)
}

// Clear forgets what the hosts reported, but for Idle.
func (s *State) Clear() {
	s.Outcomes, s.Posted, s.Marks, s.Working = s.Outcomes[:0], s.Posted[:0], s.Marks[:0], false
	s.Lost, s.Workers, s.Serving = s.Lost[:0], s.Workers[:0], false
}

// Fabric is a plan being run.
type Fabric interface {
	// Advance handles every event before to. The State is valid until the next
	// call. After an error other than the context's, the run is invalid, and
	// the error says why.
	Advance(ctx context.Context, to units.Time) (*State, error)
	// InFlight counts the frames in queues and on links, by walking them.
	InFlight(ctx context.Context) (int, error)
	// Close releases all that was made for this plan.
	Close() error
}

// Change is what a running fabric is given between two steps.
type Change struct {
	// Nodes is indexed by node ID.
	Nodes []node.Change
	// Sequels is indexed by host, or is nil.
	Sequels []traffic.Script
}

// Changeable is the Fabric of either engine, if the plan's nodes are changeable.
type Changeable interface {
	Fabric
	// Change may alter the nodes of the plan, which must therefore not be shared.
	Change(ctx context.Context, c Change) error
}

// Engine runs plans, one after another.
type Engine interface {
	Start(ctx context.Context, plan *Plan) (Fabric, error)
	// Close releases all that the engine made, also after a failed Start.
	Close() error
}

// MissingError says that the machine lacks something, and how to get it.
type MissingError struct{ Reason string }

// Missingf returns a *MissingError.
func Missingf(format string, args ...any) error {
	return &MissingError{fmt.Sprintf(format, args...)}
}

func (e *MissingError) Error() string { return e.Reason }

// MaxContainers keeps a lab to minutes of deployment, and within the usual limits on open files.
const MaxContainers = 500

// CheckContainerCount returns a *MissingError if no machine would run so many nodes as containers.
func CheckContainerCount(nodes int) error {
	if nodes <= MaxContainers {
		return nil
	}
	return Missingf(
		"the lab has %d nodes and the container engine runs at most %d: make the lab smaller"+OrVirtual, nodes, MaxContainers)
}
