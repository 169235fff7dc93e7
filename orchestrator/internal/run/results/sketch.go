package results

import (
	"maps"
	"math"
	"slices"

	"github.com/HdrHistogram/hdrhistogram-go"

	"gselab/switchd/units"
	"gselab/traffic"
)

// A sketch holds each value to three digits, and so to 0.1%.
const sketchDigits = 3

// slowdownScale makes whole numbers of slowdowns, and largestSlowdown is what larger ones count as.
const slowdownScale, largestSlowdown = 10_000, 1e9

// sketch has the times of a group's messages, in memory that does not grow with their number.
type sketch struct {
	times *hdrhistogram.Histogram
	// slowdowns is by SizeBucket.UpToBytes.
	slowdowns map[units.Bytes]*hdrhistogram.Histogram
	// shares and squares sum the inverse slowdowns, for Jain's index.
	shares, squares float64
	longest         units.Time
	// lastSlowdowns is those of messages of lastSize, which the next often has too.
	lastSize      units.Bytes
	lastSlowdowns *hdrhistogram.Histogram
}

func newSketch() *sketch {
	return &sketch{times: hdrhistogram.New(1, int64(units.MaxTime), sketchDigits), slowdowns: map[units.Bytes]*hdrhistogram.Histogram{}}
}

func newSlowdowns() *hdrhistogram.Histogram {
	return hdrhistogram.New(1, slowdownScale*largestSlowdown, sketchDigits)
}

func (s *sketch) add(size units.Bytes, took, ideal units.Time) {
	slowdown := min(float64(took)/float64(ideal), largestSlowdown)
	// Both values are within their histograms' ranges.
	_ = s.times.RecordValue(int64(took))
	_ = s.slowdownsOf(size).RecordValue(int64(math.Round(slowdown * slowdownScale)))
	// The conversion forbids a fused multiply-add, which rounds differently on some CPUs.
	s.shares, s.squares, s.longest = s.shares+1/slowdown, s.squares+float64(1/(slowdown*slowdown)), max(s.longest, took)
}

func (s *sketch) slowdownsOf(size units.Bytes) *hdrhistogram.Histogram {
	if size != s.lastSize || s.lastSlowdowns == nil {
		bucket := bucketOf(size)
		if s.slowdowns[bucket] == nil {
			s.slowdowns[bucket] = newSlowdowns()
		}
		s.lastSize, s.lastSlowdowns = size, s.slowdowns[bucket]
	}
	return s.lastSlowdowns
}

// tally counts the messages of a flow that stands for many.
type tally struct{ underWay, completed, failed uint32 }

// noteRepeated is Note for such a flow. It ends with its last message, or with the first that fails.
func (r *Record) noteRepeated(f *traffic.Flow, o traffic.Outcome, ended bool) {
	if r.tallies == nil {
		r.tallies = make([]tally, len(r.Plan.Flows))
	}
	t, e := &r.tallies[o.Flow], &r.Endings[o.Flow]
	if *t == (tally{}) || o.Start < e.Start && !e.Failed {
		e.Start = o.Start
	}
	switch {
	case !ended:
		t.underWay++
	case o.Failure != "":
		t.failed++
	default:
		t.completed++
		r.sketchOf(f.Group).add(f.Size, o.End-o.Start, r.Ideal[o.Flow])
	}
	// One that began in an earlier step was reported as posted then, unless it waited for its party.
	if ended && o.Start < r.End && f.Rounds == 0 {
		t.underWay--
	}
	switch {
	case e.Ended:
	case o.Failure != "":
		r.noteSingle(o, true)
	default:
		e.End, e.Ended = max(e.End, o.End), t.completed == f.Repeats
		e.Waiting = !e.Ended && t.underWay == 0
	}
}

func (r *Record) sketchOf(group int) *sketch {
	for len(r.sketches) <= group {
		r.sketches = append(r.sketches, nil)
	}
	if r.sketches[group] == nil {
		r.sketches[group] = newSketch()
	}
	return r.sketches[group]
}

// MessagesOf counts those of a flow that were posted, and of them those that completed and that failed.
func (r *Record) MessagesOf(id int) (posted, completed, failed int64) {
	if r.Plan.Flows[id].Repeats > 0 {
		if r.tallies == nil {
			return 0, 0, 0
		}
		t := r.tallies[id]
		return int64(t.underWay) + int64(t.completed) + int64(t.failed), int64(t.completed), int64(t.failed)
	}
	switch e := &r.Endings[id]; {
	case e.Waiting:
		return 0, 0, 0
	case e.Failed:
		return 1, 0, 1
	case e.Ended:
		return 1, 1, 0
	}
	return 1, 0, 0
}

// summarizeSketched is summarizeGroup for flows that stand for many messages.
func (r *Record) summarizeSketched(group int, flows []int) GroupSummary {
	g, s := GroupSummary{Sketched: true, SlowdownBySize: []SizeBucket{}}, r.sketchOf(group)
	offered := map[units.Bytes]int64{}
	firstStart, lastEnd := units.Never, units.Time(0)
	for _, id := range flows {
		f := &r.Plan.Flows[id]
		_, completed, failed := r.MessagesOf(id)
		g.Flows, g.FlowsCompleted, g.FlowsFailed = g.Flows+f.Messages(), g.FlowsCompleted+completed, g.FlowsFailed+failed
		g.OfferedBytes += int64(f.Bytes())
		offered[bucketOf(f.Size)] += f.Messages()
		firstStart, lastEnd = min(firstStart, r.Endings[id].Start), max(lastEnd, r.Endings[id].End)
	}
	g.FlowsUnfinished = g.Flows - g.FlowsCompleted - g.FlowsFailed
	if g.FlowsCompleted == g.Flows {
		g.SpanNs, g.FCTMaxNs = new((lastEnd - firstStart).Nanoseconds()), new(s.longest.Nanoseconds())
	}
	for percent := range 101 {
		if time := percentileOf(s.times, g.Flows, percent, float64(units.Nanosecond)); time != nil {
			g.FCTPercentilesNs = append(g.FCTPercentilesNs, min(*time, s.longest.Nanoseconds()))
		}
	}
	for percent, figure := range map[int]**float64{50: &g.FCTP50Ns, 99: &g.FCTP99Ns} {
		if percent < len(g.FCTPercentilesNs) {
			*figure = &g.FCTPercentilesNs[percent]
		}
	}
	g.addSketchedSlowdowns(s, offered)
	return g
}

func (g *GroupSummary) addSketchedSlowdowns(s *sketch, offered map[units.Bytes]int64) {
	percentile := func(above, upTo units.Bytes, percent int) *float64 {
		all, count := newSlowdowns(), int64(0)
		for bucket, messages := range offered {
			if bucket <= above || bucket > upTo {
				continue
			}
			count += messages
			if s.slowdowns[bucket] != nil {
				all.Merge(s.slowdowns[bucket])
			}
		}
		return percentileOf(all, count, percent, slowdownScale)
	}
	for _, upTo := range slices.Sorted(maps.Keys(offered)) {
		bucket := SizeBucket{int64(upTo), offered[upTo], percentile(upTo-1, upTo, 50), percentile(upTo-1, upTo, 99)}
		g.SlowdownBySize = append(g.SlowdownBySize, bucket)
	}
	g.SlowdownP50, g.SlowdownP99 = percentile(0, math.MaxInt64, 50), percentile(0, math.MaxInt64, 99)
	g.SmallSlowdownP99, g.LargeSlowdownP99 = percentile(0, largestSmall, 99), percentile(belowLarge, math.MaxInt64, 99)
	g.JainIndex = jainIndex(s.shares, s.squares, g.Flows)
}

// percentileOf is by nearest rank among count values, of which those that h lacks are infinite.
func percentileOf(h *hdrhistogram.Histogram, count int64, percent int, scale float64) *float64 {
	rank := max(1, (count*int64(percent)+99)/100)
	if rank > h.TotalCount() {
		return nil
	}
	return new(float64(h.ValueAtQuantile(100*float64(rank)/float64(h.TotalCount()))) / scale)
}
