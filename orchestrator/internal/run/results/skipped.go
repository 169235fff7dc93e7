package results

import (
	"gselab/orchestrator/internal/engine"
	"gselab/switchd/units"
)

// ApproximateColumn is the last of every table of a fast-forwarded run, and has "true" in each row. Other runs lack it.
const ApproximateColumn = "approximate"

// littleSkipped is the share of the bytes below which most of a run's packets are still simulated.
const littleSkipped = 0.5

// FastForward says what a fast-forwarded run left out.
type FastForward struct {
	// SkippedBytesShare is of the message bytes that crossed the fabric, and SkippedTimeShare of the lab time. Both run from 0 to 1.
	SkippedBytesShare float64 `json:"skipped_bytes_share"`
	SkippedTimeShare  float64 `json:"skipped_time_share"`
	// Hindrance says what kept most of the other bytes in packets.
	Hindrance string `json:"hindrance,omitempty"`
	// Stretches are in order of time.
	Stretches []Stretch `json:"stretches"`
}

// Stretch is lab time in which messages advanced without packets.
type Stretch struct {
	FromNs  float64 `json:"from_ns"`
	UntilNs float64 `json:"until_ns"`
	// SkippedNs is less than its length if it was joined from several, with packets between them.
	SkippedNs float64 `json:"skipped_ns"`
}

// IsLittle says that a run skipped so few of its bytes that its user should be told why.
func IsLittle(skippedBytesShare float64) bool { return skippedBytesShare < littleSkipped }

// StretchesOf returns those of skips, which may be nil.
func StretchesOf(skips *engine.Skips) (all []Stretch) {
	if skips == nil {
		return nil
	}
	for _, s := range skips.Stretches {
		all = append(all, Stretch{s.From.Nanoseconds(), s.Until.Nanoseconds(), s.Skipped.Nanoseconds()})
	}
	return all
}

// fastForwardOf describes the skips of a run that ended at end. They may be nil.
func fastForwardOf(skips *engine.Skips, end units.Time) *FastForward {
	f := &FastForward{Stretches: []Stretch{}}
	if skips == nil {
		return f
	}
	f.Stretches = append(f.Stretches, StretchesOf(skips)...)
	var skipped units.Time
	for _, s := range skips.Stretches {
		skipped += s.Skipped
	}
	f.SkippedBytesShare = min(1, float64(skips.Bytes)/float64(max(1, skips.AllBytes)))
	f.SkippedTimeShare = min(1, float64(skipped)/float64(max(1, end)))
	f.Hindrance = skips.Hindrance
	return f
}
