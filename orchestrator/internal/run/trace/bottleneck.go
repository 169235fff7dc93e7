package trace

import (
	"cmp"

	"gselab/orchestrator/internal/run/results"
	"gselab/switchd/units"
)

// Bottleneck is the link that a flow's worst state is put down to.
type Bottleneck struct {
	Source
	State results.State
	// Load is the part of the flow's time there for which the link was busy, and Own the part of that which was the flow's.
	// Share is the part of its packets that took it. All are zero for a link that it did not use.
	Load, Own, Share float32
	// Lost counts its packets that were lost there, and ReplyLost says that a reply was.
	Lost      int32
	ReplyLost bool
	// Queued says that its packets waited there.
	Queued bool
}

func (t *Tracer) bottleneckOf(f *flow, state results.State, whole *trail, now units.Time) Bottleneck {
	if f.packets == 0 && f.leader != nil {
		f = f.leader
	}
	var h *hop
	switch state {
	case results.Paused:
		return t.describe(f, state, whole.pauser.leader, now)
	case results.Queueing:
		// A few packets' time is no sign of where the rest went.
		if lead := whole.longestQueue; lead.lead > 0 && 4*lead.lead >= now-f.start-t.ideal[f.ID]-whole.waits.Sum() {
			return t.describe(f, state, Source{Port: lead.leader}, now)
		}
		h = f.slowest()
	case results.RateLimited:
		h = cmp.Or(f.longestQueue(), f.lossiest())
	case results.GrantWait:
		h = t.scarcest(f, now)
	case results.Reordering:
		h = cmp.Or(f.lossiest(), f.slowest())
	case results.Recovery:
		if h = f.lossiest(); h == nil && f.replyLostAt != nil {
			return Bottleneck{Source: Source{Port: f.replyLostAt.id}, State: state, ReplyLost: true}
		}
		h = cmp.Or(h, f.slowest())
	case results.Ideal, results.Sharing, results.StateCount:
	}
	return t.describeHop(f, state, cmp.Or(h, f.uplink()), now)
}

// obstacleOf returns what kept a flow from completing: a loss, or else a pause that has not ended.
func (t *Tracer) obstacleOf(f *flow, now units.Time) Bottleneck {
	if h := f.lossiest(); h != nil {
		return t.describeHop(f, results.Recovery, h, now)
	}
	if f.replyLostAt != nil {
		return Bottleneck{Source: Source{Port: f.replyLostAt.id}, State: results.Recovery, ReplyLost: true}
	}
	last := f.best(func(h *hop) float64 { return float64(h.port.blocked>>f.Priority&1) * float64(h.step+1) })
	if last != nil {
		return t.describe(f, results.Paused, Source{last.port.id, Peer}, now)
	}
	sent := f.lastByte(now)
	return t.bottleneckOf(f, sent.waits.Worst(), &sent, now)
}

func (t *Tracer) describeHop(f *flow, state results.State, h *hop, now units.Time) Bottleneck {
	if h != nil {
		return t.describe(f, state, Source{Port: h.port.id}, now)
	}
	if ports := t.nodes[f.Src].ports; len(ports) > 0 {
		return Bottleneck{Source: Source{Port: ports[0].id}, State: state}
	}
	return Bottleneck{Source: Source{Port: NoPort}, State: state}
}

func (t *Tracer) describe(f *flow, state results.State, source Source, now units.Time) Bottleneck {
	b := Bottleneck{Source: source, State: state}
	for _, h := range f.hops {
		if h.port.id == source.Port {
			load, busy := t.loadOf(f, h, now)
			b.Load, b.Own = float32(load), float32(min(1, float64(h.busy)/float64(max(1, busy))))
			b.Share, b.Lost, b.Queued = float32(h.packets)/float32(max(1, f.packets)), h.lost, h.congested()
		}
	}
	return b
}

// loadOf returns the part of a flow's time at a hop for which the port was busy, and that time.
func (t *Tracer) loadOf(f *flow, h *hop, now units.Time) (float64, units.Time) {
	from, before := h.from, h.busyBefore
	// Its first packet may have waited long for this link, far from it.
	if h.port == t.downlink(f.Dst) {
		from, before = f.start, f.downlinkBusy
	}
	busy := h.port.busy - before
	// The link was of no use to the flow while the first packet and the last reply were on their way.
	span := now - from - (t.ideal[f.ID] - f.uplinkTime())
	return min(1, float64(busy)/float64(max(1, span))), busy
}

// uplinkTime returns how long the flow's hosts took to send its bytes once.
func (f *flow) uplinkTime() units.Time {
	if h := f.uplink(); h != nil {
		return h.port.nominalRate.TimeFor(f.Size)
	}
	return 0
}

// scarcest returns the link that a flow's grants were for, or that they took long to cross.
func (t *Tracer) scarcest(f *flow, now units.Time) *hop {
	const (
		// A link is only the cause if it is this busy, and not with the flow's own packets alone, unless it is slow.
		full, mostlyOwn = 0.7, 0.9
		// The destination's link is what grants are for, so it wins a near tie.
		preference = 1.05
	)
	busiest := f.best(func(h *hop) float64 {
		load, busy := t.loadOf(f, h, now)
		slow := h.port.slowness.Rate > 0 || h.port.nominalRate < f.uplink().port.nominalRate
		switch {
		case h.port.fromHost || load < full || !slow && float64(h.busy) > mostlyOwn*float64(busy):
			return 0
		case h.port.toHost:
			return load * preference
		}
		return load
	})
	return cmp.Or(busiest, f.best(func(h *hop) float64 {
		if h.port.toHost {
			return 2 * h.meanTravel()
		}
		return h.meanTravel()
	}))
}

func (h *hop) meanTravel() float64 { return float64(h.travelled) / float64(max(1, h.packets)) }

// best returns the hop with the highest score above zero, or nil. Of equals it takes the first on the way.
func (f *flow) best(score func(*hop) float64) (best *hop) {
	var highest float64
	for _, h := range f.hops {
		if s := score(h); s > highest || s == highest && s > 0 && h.step < best.step {
			best, highest = h, s
		}
	}
	return best
}

func (f *flow) uplink() *hop {
	return f.best(func(h *hop) float64 {
		if h.step > 0 {
			return 0
		}
		return float64(h.busy + 1)
	})
}

func (f *flow) lossiest() *hop { return f.best(func(h *hop) float64 { return float64(h.lost) }) }

// congested says that a packet has waited there for more than two others.
func (h *hop) congested() bool { return h.longest*units.Time(h.packets) > 2*h.busy }

func (f *flow) longestQueue() *hop {
	return f.best(func(h *hop) float64 {
		if !h.congested() {
			return 0
		}
		return float64(h.queued)
	})
}

// slowest returns the link on which a packet took the longest, and of the fabric's if the flow had a choice of those.
func (f *flow) slowest() *hop {
	delay := func(h *hop) float64 { return h.meanTravel() + float64(h.waited)/float64(max(1, h.packets)) }
	chosen := f.best(func(h *hop) float64 {
		if h.port.fromHost || h.port.toHost || int64(h.packets) >= f.packets {
			return 0
		}
		return delay(h)
	})
	return cmp.Or(chosen, f.best(delay))
}
