package results

import (
	"maps"
	"math"
	"slices"

	"gselab/switchd/units"
)

const (
	firstBucket  = units.KB
	largestSmall = 100 * units.KB
	belowLarge   = units.MB
)

// A sample has a value for each flow or iteration, which is infinite if it did not complete.
type sample []float64

var never = math.Inf(1)

// percentile is by nearest rank, and is nil if it falls on an infinite value. It sorts the sample.
func (s sample) percentile(percent int) *float64 {
	slices.Sort(s)
	if rank := (len(s)*percent + 99) / 100; rank > 0 {
		return finite(s[rank-1])
	}
	return nil
}

func finite(value float64) *float64 {
	if math.IsInf(value, 0) || math.IsNaN(value) {
		return nil
	}
	return &value
}

func (r *Record) summarizeGroup(flows []int) GroupSummary {
	g := GroupSummary{Flows: int64(len(flows)), SlowdownBySize: []SizeBucket{}}
	var times sample
	bySize := map[units.Bytes]sample{}
	firstStart, lastEnd := units.Never, units.Time(0)
	for _, id := range flows {
		ending, size := &r.Endings[id], r.Plan.Flows[id].Size
		g.OfferedBytes += int64(size)
		g.IdealJobTimeNs = max(g.IdealJobTimeNs, r.IdealEnds[id].Nanoseconds())
		time, slowdown := never, never
		switch ending.status() {
		case Failed:
			g.FlowsFailed++
		case Unfinished:
			g.FlowsUnfinished++
		default:
			g.FlowsCompleted++
			took := ending.End - ending.Start
			time, slowdown = took.Nanoseconds(), float64(took)/float64(r.Ideal[id])
			firstStart, lastEnd = min(firstStart, ending.Start), max(lastEnd, ending.End)
		}
		bucket := bucketOf(size)
		times, bySize[bucket] = append(times, time), append(bySize[bucket], slowdown)
	}
	if g.FlowsCompleted == g.Flows {
		g.JobTimeNs, g.SpanNs = new(lastEnd.Nanoseconds()), new(max(0, lastEnd-firstStart).Nanoseconds())
	}
	g.FCTP50Ns, g.FCTP99Ns, g.FCTMaxNs = times.percentile(50), times.percentile(99), times.percentile(100)
	g.addSlowdowns(bySize)
	return g
}

func (g *GroupSummary) addSlowdowns(bySize map[units.Bytes]sample) {
	var all, small, large sample
	for _, upTo := range slices.Sorted(maps.Keys(bySize)) {
		s := bySize[upTo]
		g.SlowdownBySize = append(g.SlowdownBySize, SizeBucket{int64(upTo), int64(len(s)), s.percentile(50), s.percentile(99)})
		all = append(all, s...)
		if upTo <= largestSmall {
			small = append(small, s...)
		} else if upTo > belowLarge {
			large = append(large, s...)
		}
	}
	g.SlowdownP50, g.SlowdownP99 = all.percentile(50), all.percentile(99)
	g.SmallSlowdownP99, g.LargeSlowdownP99 = small.percentile(99), large.percentile(99)

	var sum, squares float64
	for _, slowdown := range all {
		share := 1 / slowdown
		// The conversion forbids a fused multiply-add, which rounds differently on some CPUs.
		sum, squares = sum+share, squares+float64(share*share)
	}
	g.JainIndex = jainIndex(sum, squares, int64(len(all)))
}

// jainIndex is rounded, which keeps the error of the sums from showing, as in 1.0000000000000002.
func jainIndex(sum, squares float64, count int64) *float64 {
	return finite(math.Round(1e9*sum*sum/(float64(count)*squares)) / 1e9)
}

// bucketOf returns the SizeBucket.UpToBytes of a size.
func bucketOf(size units.Bytes) units.Bytes {
	bucket := firstBucket
	for bucket < size {
		bucket *= 10
	}
	return bucket
}
