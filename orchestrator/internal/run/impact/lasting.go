package impact

import (
	"math"
	"slices"

	"gselab/orchestrator/internal/engine"
	"gselab/switchd/frame"
	"gselab/switchd/units"
)

// forGood returns the period after the last fault that ends has ended.
func (j *judge) forGood() *period {
	p := j.during(span{units.Never - 1, units.Never - 1}, false)
	// What the run showed of a switch must be taken to last, as it has not seen that period.
	if j.now < p.from {
		p.orphans = j.during(span{j.now, j.now}, false).orphans
	}
	return p
}

// silences reports whether a harm lets a port get nothing across its link, at some priority.
func (p *period) silences(port engine.End) bool {
	return slices.ContainsFunc(p.harms[port], func(h *harm) bool { return h.effect == cuts || h.priorities != 0 || h.chance >= 1 })
}

// strandsFrames reports whether frames may have to wait for as long as the period lasts.
func (p *period) strandsFrames() bool {
	if len(p.orphans) > 0 {
		return true
	}
	for _, harms := range p.harms {
		if slices.ContainsFunc(harms, func(h *harm) bool { return h.priorities&p.exposed.priorities != 0 }) {
			return true
		}
	}
	seen := map[exchange]bool{}
	for id, e := range p.endings {
		if x := p.exchangeOf(&p.Flows[id]); !completed(e) && !seen[x] && !p.Flows[id].InServer {
			seen[x] = true
			if p.strands(x) {
				return true
			}
		}
	}
	return slices.ContainsFunc(p.clearings(units.Never, true), p.strands) || slices.ContainsFunc(p.lostSignals(), p.strands)
}

func (p *period) strands(x exchange) bool { return p.ownObstacle(x) != "" && p.isSevered(x) }

// lostSignals returns the exchanges of those that failed. Their priority is not known, and a partition takes no account of it.
func (p *period) lostSignals() (exchanges []exchange) {
	for _, lost := range p.record.Lost {
		exchanges = append(exchanges, p.write(lost.Src, lost.Dst, frame.DataPriority))
	}
	return exchanges
}

// isSevered reports whether some path of an exchange lets nothing through.
func (p *period) isSevered(x exchange) bool {
	for port := range p.portsOf(x) {
		if p.silences(port) || slices.ContainsFunc(p.harms[port], func(h *harm) bool { return h.effect == crowds }) {
			return true
		}
	}
	return false
}

// triesToGetThrough returns how often a message and its answer must be sent to be sure to survive all losses by chance.
func (p *period) triesToGetThrough() float64 {
	var chances []float64
	for _, harms := range p.harms {
		for _, h := range harms {
			if h.chance < 1 {
				chances = append(chances, h.chance)
			}
		}
	}
	// No round trip meets more of them than this.
	const mostMet = 16
	slices.Sort(chances)
	survival := 1.0
	for _, chance := range chances[max(0, len(chances)-mostMet):] {
		survival *= 1 - chance
	}
	return max(1, math.Log(badLuck)/math.Log1p(-survival))
}
