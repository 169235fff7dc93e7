package benchmark

import (
	"fmt"

	"gselab/switchd/units"
)

// Scale says how near the tests come to the draft's own sizes.
type Scale struct {
	// MaxSize and MaxRanks bound the draft's lists for collectives.
	MaxSize  units.Bytes
	MaxRanks int
	// Iterations are those of each collective.
	Iterations int
	// Duration is the length of a trial at line rate. The longer tests last multiples of it.
	Duration units.Time
}

// DefaultScale takes minutes on 128 hosts.
var DefaultScale = Scale{MaxSize: 8 * units.MiB, MaxRanks: 128, Iterations: 3, Duration: 100 * units.Microsecond}

const mostIterations = 100_000

// Check names the flag of a value that is out of range.
func (s Scale) Check() error {
	switch {
	case s.MaxSize < units.KiB || s.MaxSize > 64*units.GiB:
		return fmt.Errorf("--max-size is %v; give 1KiB to 64GiB", s.MaxSize)
	case s.MaxRanks < 2:
		return fmt.Errorf("--max-ranks is %d; give 2 or more", s.MaxRanks)
	case s.Iterations < 1 || s.Iterations > mostIterations:
		return fmt.Errorf("--iterations is %d; give 1 to %d", s.Iterations, mostIterations)
	case s.Duration < units.Microsecond || s.Duration > units.Second:
		return fmt.Errorf("--duration is %v; give 1us to 1s", s.Duration)
	}
	return nil
}

// unit is Scale.Duration, or more if round trips or packets would take much of that.
func (b *bench) unit() units.Time {
	return wholeMicroseconds(max(b.Duration, 2*b.roundTrip, b.rate.TimeFor(256*fullPacket)))
}

// trial is the length of a run at line rate.
func (b *bench) trial() units.Time { return wholeMicroseconds(max(b.unit(), 10*b.roundTrip)) }

func wholeMicroseconds(t units.Time) units.Time {
	return (t + units.Microsecond - 1) / units.Microsecond * units.Microsecond
}
