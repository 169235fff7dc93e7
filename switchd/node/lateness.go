package node

import "gselab/switchd/units"

// latenessBounds are the upper ends of all buckets but the last, in microseconds.
var latenessBounds = [...]units.Time{50, 100, 200, 500, 1000, 2000, 5000, 10_000, 20_000, 50_000, 100_000, 200_000, 500_000, 1_000_000}

// Lateness is a histogram of how long after their times nodes on the wall clock have handled their events.
type Lateness struct {
	// Events is indexed by bucket.
	Events [len(latenessBounds) + 1]int64
	// Seconds is the sum over all events.
	Seconds float64
	Worst   units.Time
	// Overruns counts the frames that the kernel dropped, as they were not read in time.
	Overruns int64
}

// Bound returns the upper end of a bucket, which for the last is units.Never.
func (l *Lateness) Bound(bucket int) units.Time {
	if bucket == len(latenessBounds) {
		return units.Never
	}
	return latenessBounds[bucket] * units.Microsecond
}

// Observe counts one event. One that was handled early is on time.
func (l *Lateness) Observe(late units.Time) {
	bucket := 0
	for late > l.Bound(bucket) {
		bucket++
	}
	l.Events[bucket]++
	l.Seconds += max(0, late).Seconds()
	l.Worst = max(l.Worst, late)
}

// Add takes in the events of another node.
func (l *Lateness) Add(other *Lateness) {
	for bucket, events := range other.Events {
		l.Events[bucket] += events
	}
	l.Seconds += other.Seconds
	l.Worst = max(l.Worst, other.Worst)
	l.Overruns += other.Overruns
}

// Count returns the number of events.
func (l *Lateness) Count() (count int64) {
	for _, events := range l.Events {
		count += events
	}
	return count
}

// Within returns a lateness that this share of the events did not pass.
func (l *Lateness) Within(share float64) units.Time {
	left := share * float64(l.Count())
	for bucket, events := range l.Events {
		if left -= float64(events); left <= 0 {
			return min(l.Bound(bucket), l.Worst)
		}
	}
	return l.Worst
}
