package fast

import (
	"math"

	"gselab/switchd/units"
)

const (
	// The bursts that ended together are trusted together. Their times may differ from the last by mostChange,
	// or if they are the first from the least possible by mostFirstChange.
	mostChange, mostFirstChange = 0.15, 0.03
	// They are replayed so often that the change, if it is a trend, comes to replayDrift of the lab's time.
	replayDrift = 0.03
	// leastBusy is the least share of that time that the fabric is taken to be busy for.
	leastBusy = 0.1
	// mostReplays is for each time that a record has been confirmed, squared.
	mostReplays = 32
)

// repeat is a record, with the time that it is held to and its own.
type repeat struct {
	record        *record
	before, after units.Time
}

func (b *bursts) awaitJudgement() bool { return len(b.repeats)+len(b.firsts) > 0 }

// judge is called when no burst is being simulated.
func (b *bursts) judge(now units.Time, counted *sample) {
	busyTime := b.busyTime
	if b.count > 0 {
		busyTime += now - b.busySince
	}
	busy := max(leastBusy, float64(busyTime)/float64(now))
	b.trust(b.repeats, mostChange, busy, counted)
	b.trust(b.firsts, mostFirstChange, busy, counted)
	b.repeats, b.firsts = nil, nil
}

// trust holds some records to the times before them, in sum and at the slowest, which others wait for.
func (b *bursts) trust(all []repeat, most, busy float64, counted *sample) {
	var before, after, longestBefore, longestAfter float64
	for _, r := range all {
		before, after = before+float64(r.before), after+float64(r.after)
		longestBefore, longestAfter = max(longestBefore, float64(r.before)), max(longestAfter, float64(r.after))
	}
	change := max(math.Abs(after/before-1), math.Abs(longestAfter/longestBefore-1))
	for _, r := range all {
		if change > most {
			r.record.confirmed = 0
			continue
		}
		r.record.confirmed++
		times := float64(r.record.confirmed)
		r.record.replays, r.record.sample = int(min(mostReplays*times*times, times*replayDrift/(change*busy))), counted
		b.mayReplay = b.mayReplay || r.record.replays > 0
	}
}

// doubtQuickerRecords is for a burst that has been simulated. If that was slow, its congestion control may keep the next ones slow too.
func (c *connection) doubtQuickerRecords() {
	for _, r := range c.records {
		expected := float64(r.time) * float64(c.current.bytes) / float64(r.bytes)
		if float64(c.current.time+c.trip) > (1+mostChange)*(expected+float64(c.trip)) {
			r.replays, r.confirmed = 0, 0
		}
	}
}
