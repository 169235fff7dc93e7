package effort

import "math"

// Span is an estimate in seconds. Its ends are the same unless the run is fast-forwarded:
// it then takes Least if all traffic settles, and Most if none does.
type Span struct{ Least, Most float64 }

// Plus adds another.
func (s Span) Plus(other Span) Span { return Span{s.Least + other.Least, s.Most + other.Most} }

// Times scales both ends.
func (s Span) Times(factor float64) Span { return Span{s.Least * factor, s.Most * factor} }

// Likely is one figure for the whole span. The ends may be orders of magnitude apart, so it is their geometric mean.
func (s Span) Likely() float64 { return math.Sqrt(s.Least * s.Most) }
