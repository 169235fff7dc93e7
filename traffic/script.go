package traffic

import (
	"cmp"
	"slices"

	"gselab/switchd/device"
	"gselab/switchd/units"
	"gselab/traffic/internal/job"
	"gselab/traffic/internal/stream"
)

// Script is one host's part of a workload, as Scripts makes it for a Player.
// It survives encoding/gob, and its fields mean nothing to others.
type Script struct {
	// Timed is in order of start, and Triggered in order of counter and count.
	Timed     timetable
	Triggered []step
	// Arrivals has the counter that each tag advances.
	Arrivals []counter
	Counters counter
	// Joins has the flows whose completion also advances a counter.
	Joins []flowRange
	Ranks []scriptRank
	// Servers is zero unless the script is for a Host in a server.
	Servers Servers
	Host    uint32
}

// flowRange is the flows from First up to End.
type flowRange struct {
	First, End int32
	Counter    counter
}

// scriptRank begins at Start, or when its Gate has left zero. Its end advances OnEnded.
type scriptRank struct {
	Job           *job.Job
	Rank          int32
	Start         units.Time
	Gate, OnEnded counter
}

// counter is a trigger as one host knows it. They are numbered from 1 in each script.
type counter uint32

// step is a message to post or, without a Size, only a wait that then completes.
type step struct {
	Size         units.Bytes
	Start, Delay units.Time
	Rate         units.Rate
	// Flow is noFlow for a signal, which tells another host of a trigger.
	Flow             int32
	Peer, Connection uint32
	// Arrival, unless zero, is one more than the message's tag.
	Arrival uint32
	// The step waits until Counter reaches Count, and until its Gate, if any, has left zero.
	Counter, Gate counter
	Count         uint32
	// Completion advances OnCompleted, and for a READ also OnRead.
	OnCompleted, OnRead counter
	Priority            uint8
	Operation           device.Operation
	Copies              uint16
}

const noFlow = stream.NoFlow

// Scripts splits flows among the hosts that post them. The result is indexed by host.
//
// A host knows only what it sees, so each trigger is counted at one host, its
// home. Others tell it of their events, and are told when their wait is over,
// by signals: real messages of one byte.
func Scripts(flows []Flow, hosts int) []Script { return (&Traffic{Flows: flows}).Scripts(hosts) }

// Scripts is the function Scripts, for traffic with programs or servers.
func (t *Traffic) Scripts(hosts int) []Script {
	scripts := make([]Script, hosts)
	if t.Servers.Hosts > 1 {
		for host := range scripts {
			scripts[host].Servers, scripts[host].Host = t.Servers, uint32(host)
		}
	}
	return compile(t.Flows, t.Programs, scripts)
}

func compile(flows []Flow, programs []*Program, scripts []Script) []Script {
	hosts := len(scripts)
	c := compiler{
		scripts: scripts, homes: findHomes(flows, programs),
		relayed: map[relay]counter{}, gates: map[gate]counter{}, joins: map[Trigger]*join{},
	}
	timed, triggered := make([]int, hosts), make([]int, hosts)
	latest, unsorted := make([]units.Time, hosts), make([]bool, hosts)
	for i := range flows {
		f := &flows[i]
		switch host := f.Poster(); {
		case f.OfProgram:
		case f.After.Trigger == 0:
			timed[host]++
			latest[host], unsorted[host] = f.Start, unsorted[host] || f.Start < latest[host]
		default:
			triggered[host]++
		}
		if f.Joins != 0 {
			c.joinFlow(f)
		}
	}
	for host := range c.scripts {
		s := &c.scripts[host]
		s.Timed, s.Triggered = slices.Grow(s.Timed, usualPackedStep*timed[host]), slices.Grow(s.Triggered, triggered[host])
	}
	c.addRanks(programs)
	for i := range flows {
		if !flows[i].OfProgram {
			c.add(&flows[i])
		}
	}
	c.closeJoins()
	for host, s := range c.scripts {
		if unsorted[host] {
			s.Timed.sort()
		}
		slices.SortStableFunc(s.Triggered, byWait)
	}
	return c.scripts
}

func byWait(a, b step) int {
	return cmp.Or(cmp.Compare(a.Counter, b.Counter), cmp.Compare(a.Count, b.Count))
}

// firsts returns where each counter's steps begin in Triggered.
func (s *Script) firsts() []uint32 {
	firsts := make([]uint32, s.Counters+2)
	for i := range s.Triggered {
		firsts[s.Triggered[i].Counter+1]++
	}
	for c := range s.Counters + 1 {
		firsts[c+1] += firsts[c]
	}
	return firsts
}
