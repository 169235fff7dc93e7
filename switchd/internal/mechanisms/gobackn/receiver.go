package gobackn

import "gselab/switchd/units"

// receiver keeps nothing after a gap, and reports the gap once.
type receiver struct {
	expected      uint64
	gap, reported bool
}

func (r *receiver) Expected() uint64 { return r.expected }

func (r *receiver) Receive(_ units.Time, packet uint64, _ bool) bool {
	if packet != r.expected {
		r.gap = r.gap || packet > r.expected
		return false
	}
	*r = receiver{expected: packet + 1}
	return true
}

func (r *receiver) Probed(_ units.Time, frontier uint64) {
	if frontier > r.expected {
		r.gap, r.reported = true, false
	}
}

func (r *receiver) ReportAt() units.Time {
	if r.gap && !r.reported {
		return 0
	}
	return units.Never
}

func (r *receiver) Report(_ units.Time, missing func(uint64)) {
	r.reported = true
	missing(r.expected)
}
