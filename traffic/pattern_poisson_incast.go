package traffic

import (
	"iter"
	"math/rand/v2"
	"slices"

	"gselab/switchd/units"
)

// poissonIncastPattern starts incasts at random times, each among random hosts, whether or not the earlier ones have ended.
var poissonIncastPattern = pattern{
	name:      "poisson-incast",
	required:  []string{"senders", "size", "load", "for"},
	optional:  []string{"hosts"},
	example:   "senders: 4, size: 500KB, load: 2%, for: 10ms",
	unrelated: true,
	prepare: func(e *entry) source {
		p := poissonIncast{hosts: e.peers(), senders: e.Senders, size: e.Size, duration: float64(e.For)}
		if most := len(p.hosts) - 1; most > 0 && (p.senders < 0 || p.senders > most) {
			e.failf("senders", "%d hosts allow from 1 to %d senders beside the receiver; use fewer senders or more hosts", most+1, most)
		}
		if len(e.problems) > 0 {
			return source{}
		}
		var capacity float64
		for _, host := range p.hosts {
			capacity += float64(e.env.HostRates[host])
		}
		burstsPerSecond := float64(e.Load) * capacity / (8 * float64(p.senders) * float64(p.size))
		p.meanGap = float64(units.Second) / burstsPerSecond
		return source{count: burstsPerSecond * e.For.Seconds() * float64(p.senders), flows: p.flows}
	},
}

// poissonIncast keeps time in fractional picoseconds, as poisson does.
type poissonIncast struct {
	hosts             []uint32
	senders           int
	size              units.Bytes
	meanGap, duration float64
}

func (p poissonIncast) flows(random *rand.Rand) iter.Seq[Flow] {
	return func(yield func(Flow) bool) {
		hosts := slices.Clone(p.hosts)
		// The conversion forbids a fused multiply-add, which rounds differently on some CPUs.
		gap := func() float64 { return float64(random.ExpFloat64() * p.meanGap) }
		var burst uint32
		for at := gap(); at < p.duration; at += gap() {
			// A shuffle of just the first places draws the receiver, and then the senders.
			for i := range p.senders + 1 {
				j := i + random.IntN(len(hosts)-i)
				hosts[i], hosts[j] = hosts[j], hosts[i]
			}
			for _, from := range hosts[1 : p.senders+1] {
				if !yield(Flow{Src: from, Dst: hosts[0], Size: p.size, Start: units.Time(at), Iteration: burst}) {
					return
				}
			}
			burst++
		}
	}
}
