package job

import (
	"gselab/switchd/units"
	"gselab/traffic/internal/program"
)

// Spent is time on a critical path.
type Spent struct {
	Compute       units.Time
	Communication byKind
	// overlapped is the part of Communication during which its rank also computed.
	overlapped byKind
}

type byKind [program.Kinds]units.Time

// Exposed returns the same time with at least ideal as its compute. A path may run through a collective while its ranks
// still compute. An ideal network would not save that time, so it is moved from the kinds that overlapped, and then from all.
func (s Spent) Exposed(ideal units.Time) Spent {
	s.hide(ideal, s.overlapped)
	s.hide(ideal, s.Communication)
	return s
}

// hide takes from each kind in proportion to its share, and at most that.
func (s *Spent) hide(ideal units.Time, shares byKind) {
	var left units.Time
	for _, share := range shares {
		left += share
	}
	for kind, share := range shares {
		if missing := ideal - s.Compute; missing > 0 && share > 0 {
			moved := min(share, units.Time(float64(missing)*(float64(share)/float64(left))))
			s.Compute, s.Communication[kind], left = s.Compute+moved, s.Communication[kind]-moved, left-share
		}
	}
}
