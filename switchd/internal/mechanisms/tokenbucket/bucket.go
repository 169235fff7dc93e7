package tokenbucket

import (
	"gselab/switchd/mechanism"
	"gselab/switchd/units"
)

// bucket is a token bucket that starts full. It lets a packet go only while it
// holds the largest, so it need not know the size of the next.
type bucket struct {
	rate units.Rate
	// slack is the time that it takes to fill from one largest packet to the brim.
	slack  units.Time
	fullAt units.Time
}

// newBucket returns a bucket of burst bytes, which are at least the largest packet's.
func newBucket(rate units.Rate, burst, largest units.Bytes) bucket {
	return bucket{rate: rate, slack: rate.TimeFor(burst - largest)}
}

// take pays for a packet that starts now, and returns the earliest start of the next.
func (b *bucket) take(now units.Time, wire units.Bytes) units.Time {
	b.fullAt = max(b.fullAt, now) + mechanism.Gap(b.rate, wire)
	return b.fullAt - b.slack
}
