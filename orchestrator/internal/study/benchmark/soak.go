package benchmark

import (
	"fmt"

	"gonum.org/v1/gonum/stat"

	"gselab/switchd/units"
)

const (
	soakLoad = 0.8
	// mostRounds keeps the lab's file within its limits.
	mostRounds = 1000
)

var soakPatterns = []string{"allreduce", "alltoall"}

func soakGroup(pattern string, round int) string { return fmt.Sprintf("%s-%d", pattern, round) }

func (b *bench) soakRounds() int { return min(b.Iterations, mostRounds) }

func designSoak(b *bench, e *experiment) {
	e.description = "AllReduce and AllToAll in turn, at 80% of the line rate"
	e.timesOnly = true
	ranks, rounds := b.mostRanks(), b.soakRounds()
	p := &point{
		name: "soak", stop: b.patience(3*b.MaxSize*units.Bytes(rounds), 2*(ranks+2)*rounds), probe: probeLinks,
		parameters: parameters{size: b.MaxSize, count: ranks},
	}
	after := ""
	for round := range rounds {
		for _, pattern := range soakPatterns {
			// The rate is that of each connection.
			rate := soakLoad * float64(b.rate)
			if pattern == "alltoall" {
				rate /= float64(ranks - 1)
			}
			p.traffic = append(p.traffic, fmt.Sprintf("%s, rate: %v%s",
				collective(soakGroup(pattern, round), pattern, b.MaxSize, ranks, 1), max(units.Mbps, units.Rate(rate)), after))
			after = ", after: " + soakGroup(pattern, round)
		}
	}
	e.points = []*point{p}
	e.note("Each collective is of %v (--max-size) on %d ranks, on new connections. The load alone makes the JCT ratio 1.25. "+
		"The ECN ratio and PFC frames are of a whole trial.",
		b.MaxSize, ranks)
	e.deviate("24 hours, sampled every 60 s", "%d rounds a trial (--iterations), and each collective is a sample", rounds)
	e.deviate("80% of the throughput that 11.1 found", "80%% of the line rate")
	e.deviate("also the switches' CPU and memory", "neither, as the model's switches have no software")
}

func viewSoak(b *bench, from []*experiment, out *Test) {
	table := out.table("", "Scheme", "Collective", "Lab time (s)", "Samples", "JCT ratio", "Std dev of JCT ratio", "BusBW (Gbps)",
		"ECN ratio (%)", "PFC frames")
	for _, r := range from[0].rows {
		for _, pattern := range soakPatterns {
			ratios := r.pooled(func(t trial) (all []float64) {
				for round := range b.soakRounds() {
					all = append(all, orNaN(t.summary.Groups[soakGroup(pattern, round)].JCTNs)/b.roofline(pattern, r.size, r.count))
				}
				return all
			})
			table.add(r.scheme.name, collectiveTitles[pattern], r.mean(jobTime)/1e6, len(ratios), mean(ratios), stat.StdDev(ratios, nil),
				float64(b.rate)/1e9/mean(ratios), r.mean(markingRatio), r.mean(pauseFrames))
		}
	}
	notePauseFrames(out)
}
