package live

import (
	"time"

	"gselab/orchestrator/internal/engine"
	"gselab/switchd/node"
	"gselab/switchd/units"
	"gselab/traffic"
)

// A Linux host's frames enter the fabric only between steps, so those are kept short.
const (
	linuxBusyStep = 10 * time.Millisecond
	// linuxAlert outlasts the pause between two pings.
	linuxAlert = 2 * time.Second
)

func (c *clock) linuxStep() time.Duration {
	if c.fabrics.moving {
		c.movedAt = time.Now()
	}
	if time.Since(c.movedAt) < linuxAlert {
		return linuxBusyStep
	}
	return busyStep
}

// keepsDevices says that an episode begins on the devices that run. New ones would lose the frames of Linux hosts,
// and in real time could not all begin at once.
func (c *clock) keepsDevices() bool { return c.fabrics.first().Incomparable() != "" }

// played counts what the present devices have been given. What follows is numbered on from it.
type played struct {
	traffic.Sequence
	extent traffic.Extent
}

// midway is where running devices were when an episode began on them. It converts between their figures and the episode's.
type midway struct {
	at units.Time
	played
	// nodes is indexed by scheme and node ID.
	nodes [][]node.Status
}

// beginMidway starts an episode, as yet without traffic, on the devices that run.
func (c *clock) beginMidway() {
	e := newEpisode(c.Lab, &c.fabrics, c.engineName)
	e.from = midway{at: c.fabrics.now, played: c.episodes.played}
	if e.from.Groups > 0 {
		e.scripts = c.episodes.latest.scripts
	}
	for _, f := range c.fabrics.copies {
		nodes := make([]node.Status, len(f.state.Nodes))
		for id := range nodes {
			nodes[id] = f.state.Nodes[id].Later()
		}
		e.from.nodes = append(e.from.nodes, nodes)
	}
	c.episodes.add(e, c.fabrics.labTime())
}

// faults returns those of the devices' faults that the episode meets, in its times.
func (m *midway) faults(given []fault) (met []fault) {
	for _, f := range given {
		if f.Until > m.at {
			f.shift(-m.at)
			f.At, f.Met.At, f.Met.Until = max(f.At, 0), max(f.Met.At, 0), max(f.Met.Until, 0)
			met = append(met, f)
		}
	}
	return met
}

// state returns a scheme's state as it has changed since the episode began.
func (m *midway) state(scheme int, whole *engine.State) *engine.State {
	if m.nodes == nil {
		return whole
	}
	since := &engine.State{Outcomes: m.outcomes(whole.Outcomes), Posted: m.outcomes(whole.Posted), Idle: whole.Idle}
	since.Marks, since.Working = m.marks(whole.Marks), whole.Working
	for _, loss := range whole.Lost {
		if loss.Start >= m.at {
			loss.Start, loss.End = loss.Start-m.at, loss.End-m.at
			since.Lost = append(since.Lost, loss)
		}
	}
	for id := range whole.Nodes {
		since.Nodes = append(since.Nodes, node.Status{Counters: whole.Nodes[id].Since(&m.nodes[scheme][id])})
	}
	return since
}

// marks leaves out the jobs that earlier episodes left unfinished.
func (m *midway) marks(all []traffic.Mark) (own []traffic.Mark) {
	for _, mark := range all {
		if int(mark.Job) >= m.Jobs {
			mark.Job, mark.At = mark.Job-int32(m.Jobs), mark.At-m.at
			own = append(own, mark)
		}
	}
	return own
}

// outcomes leaves out the flows that earlier episodes left unfinished.
func (m *midway) outcomes(all []traffic.Outcome) (own []traffic.Outcome) {
	for _, o := range all {
		if o.Flow >= m.Flows {
			o.Flow, o.Start, o.End = o.Flow-m.Flows, o.Start-m.at, max(o.End-m.at, 0)
			own = append(own, o)
		}
	}
	return own
}
