package engine

import (
	"errors"
	"fmt"

	"gselab/switchd/units"
)

// RealTime describes a plan whose nodes follow the wall clock, and do not wait for one another. Its nodes have been fitted to that.
type RealTime struct {
	// Rate is that of the fastest link. The lab file's rates have been divided, and its devices' timers multiplied, by Divisor.
	Rate    units.Rate
	Divisor float64
	// Lateness is how late a node may be without harm.
	Lateness units.Time
}

func (r *RealTime) String() string {
	if r.Divisor == 1 {
		return fmt.Sprintf("its fastest links run at %v", r.Rate)
	}
	return fmt.Sprintf("its fastest links run at %v, which is 1/%.4g of their rate", r.Rate, r.Divisor)
}

// RealTimeNotComparable labels whatever is shown of a real-time lab.
const RealTimeNotComparable = "its nodes follow the wall clock, so this lab shows function and its figures are not comparable"

// Incomparable returns why a plan's figures cannot be compared or repeated, or nothing if they can.
func (p *Plan) Incomparable() string {
	switch {
	case p.RealTime != nil:
		return RealTimeNotComparable
	case len(p.Linux) > 0:
		return NotComparable
	}
	return ""
}

// IsIncomparable reports whether that is all that makes a run invalid.
func IsIncomparable(reason string) bool {
	return reason == NotComparable || reason == RealTimeNotComparable
}

// CheckRunnable refuses a plan that can only be deployed.
func (p *Plan) CheckRunnable() error {
	switch {
	case p.RealTime != nil:
		return errors.New("the lab runs on the wall clock: start it with `gselab deploy`, or remove its key real_time")
	case len(p.Linux) > 0:
		return ErrLinux
	}
	return nil
}

// ErrVirtualRealTime refuses to deploy such a plan in virtual time.
var ErrVirtualRealTime = errors.New("a real-time lab needs containers: deploy it as root with --engine containers, " +
	"or without --real-time and the key real_time")
