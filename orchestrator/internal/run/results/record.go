package results

import (
	"gselab/orchestrator/internal/engine"
	"gselab/switchd/device"
	"gselab/switchd/units"
	"gselab/traffic"
)

// Record is what the run of one plan measured.
type Record struct {
	Plan   *engine.Plan
	Engine string
	// Counters, indexed by node, were read at End.
	End      units.Time
	Counters []device.Counters
	InFlight int
	// Endings and Ideal are indexed by flow. An ideal time is zero if there is no path.
	Endings []Ending
	Ideal   []units.Time
	// Failures has the reason of each flow that failed.
	Failures map[int]string
	// Lost has the messages that failed and are no flows.
	Lost []traffic.Loss
	// IdealEnds has when each flow would end if all took their ideal time.
	IdealEnds []units.Time
	// Jobs follows the plan's programs, and IdealProgramEnds has when each would end at the earliest.
	Jobs             *traffic.Follower
	IdealProgramEnds []units.Time
	// tallies is by flow, and sketches by group. Only flows that stand for many messages use them.
	tallies  []tally
	sketches []*sketch
	// Stalled says that the run ended because no more flows could start.
	Stalled bool
	// The rest of this group is as in Summary.
	Diagnosis        string
	Pauses, Deadlock []Pause
	Unexcused        int64
	Excuse           string
	FirstUnexcused   string
	Faults           []FaultImpact
	Violations       []Violation
	// Worst is nil without faults. Twin is of the run without them, and is nil if that was not made.
	Worst *Worst
	Twin  *Twin

	// Invalid says why the run cannot be trusted, and is empty if it can.
	Invalid string
	Partial bool

	// Paths is the controller's history, if there is a controller.
	Paths  []device.PathRecord
	Series Series
	Timing Timing
	// Skips is nil unless the plan is fast-forwarded.
	Skips *engine.Skips
	// Readings are in order of time, and the last is at End.
	Readings []Reading
}

// Ending is what became of a flow. Of one that has not ended, only Start is known.
type Ending struct {
	Start, End units.Time
	// Ended is also true of a flow that Failed.
	Ended, Failed bool
	// Waiting says that the flow waits for others, and was never posted.
	Waiting bool
}

// Note takes in that a flow was posted, or that it ended.
func (r *Record) Note(o traffic.Outcome, ended bool) {
	if f := &r.Plan.Flows[o.Flow]; f.Repeats > 0 {
		r.noteRepeated(f, o, ended)
	} else {
		r.noteSingle(o, ended)
	}
}

func (r *Record) noteSingle(o traffic.Outcome, ended bool) {
	r.Endings[o.Flow] = Ending{Start: o.Start, End: o.End, Ended: ended, Failed: o.Failure != ""}
	if o.Failure != "" {
		if r.Failures == nil {
			r.Failures = map[int]string{}
		}
		r.Failures[o.Flow] = o.Failure
	}
}

func (e *Ending) status() string {
	switch {
	case !e.Ended:
		return Unfinished
	case e.Failed:
		return Failed
	default:
		return Completed
	}
}

// Summarize computes summary.json.
func (r *Record) Summarize() *Summary {
	s := &Summary{
		Format: Format, Scheme: r.Plan.Scheme, Engine: r.Engine, Seed: r.Plan.Seed,
		Valid: r.Invalid == "", Partial: r.Partial, InvalidReason: r.Invalid,
		LabTimeNs: r.End.Nanoseconds(), FramesInFlight: int64(r.InFlight),
		DropsByReason: map[string]int64{}, Groups: map[string]GroupSummary{},
		Counters: totalCounters(r.Counters), Stalled: r.Stalled || r.Diagnosis != "",
		Diagnosis: r.Diagnosis, Pauses: r.Pauses, Deadlock: r.Deadlock,
		Violations: r.Violations, FlowsUnexcused: r.Unexcused, Excuse: r.Excuse, FirstUnexcused: r.FirstUnexcused,
	}
	if r.Plan.Fast {
		s.Approximate, s.FastForward = true, fastForwardOf(r.Skips, r.End)
	}
	s.Automatic = automatic(r.Plan)
	r.addFaults(s)
	for reason := range device.DropReasons {
		s.DropsByReason[reason.String()] = 0
	}
	for id := range r.Counters {
		s.addNode(&r.Plan.Nodes[id].Config, &r.Counters[id])
	}

	s.Waits = r.waits()

	members := make([][]int, len(r.Plan.Groups))
	for id := range r.Plan.Flows {
		group := r.Plan.Flows[id].Group
		members[group] = append(members[group], id)
	}
	lastEnd, whole := 0.0, true
	for i, name := range r.Plan.Groups {
		var group GroupSummary
		if program := r.programOf(i); program >= 0 {
			group = r.summarizeProgram(program, members[i])
		} else {
			group = r.summarizeGroup(members[i])
			r.addJobs(&group, i, members[i])
		}
		r.addGroupCost(&group, i, members[i])
		s.Groups[name] = group
		s.FlowsCompleted += group.FlowsCompleted
		s.FlowsFailed += group.FlowsFailed
		s.FlowsUnfinished += group.FlowsUnfinished
		s.IdealJobTimeNs = max(s.IdealJobTimeNs, group.IdealJobTimeNs)
		if whole = whole && group.JobTimeNs != nil; whole {
			lastEnd = max(lastEnd, *group.JobTimeNs)
		}
	}
	if whole {
		s.JobTimeNs = &lastEnd
	}
	return s
}

func (s *Summary) addNode(config *device.Config, c *device.Counters) {
	for reason, drops := range c.Drops {
		if drops != 0 {
			s.Drops += drops
			s.DropsByReason[device.DropReason(reason).String()] += drops
		}
	}
	if ready := c.GSOS.PeakStartDelay.Nanoseconds(); ready > 0 && (s.ReadyNs == nil || ready > *s.ReadyNs) {
		s.ReadyNs = &ready
	}
	s.Trims += TrimsOf(c)
	s.CNPs += c.NIC.CNPsSent
	s.NAKs += c.NIC.NAKsSent
	s.AckTimeouts += c.NIC.AckTimeouts
	s.RetransmittedPackets += c.NIC.RetransmittedPackets
	s.OutOfOrderPackets += c.NIC.OutOfOrderPackets
	s.DiscardedBytes += int64(c.NIC.DiscardedBytes)
	for i := range c.Ports {
		port := &c.Ports[i]
		s.PauseFrames += port.TxPauseFrames
		s.ECNMarks += port.ECNMarks
		s.DataPacketHops += port.TxDataPackets
		if config.Role == device.Switch {
			s.PeakQueueBytes = max(s.PeakQueueBytes, int64(port.PeakQueueBytes))
			if config.Ports[i].PeerRole == device.Switch {
				s.FabricPauseFrames += port.TxPauseFrames
			}
		}
	}
	if config.Role == device.Switch {
		s.PeakBufferBytes = max(s.PeakBufferBytes, int64(c.PeakBufferBytes))
	}
}
