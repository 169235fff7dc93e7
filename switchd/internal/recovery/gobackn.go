package recovery

import "gselab/switchd/units"

// GoBackN is RoCE's own recovery: the receiver keeps nothing after a gap and
// reports the gap once, and the sender starts again from there.
var GoBackN = Mechanism{
	NewSender:   func() Sender { return new(goBackNSender) },
	NewReceiver: func(Terms, *Peak) Receiver { return new(goBackNReceiver) },
}

type goBackNSender struct{ next uint64 }

func (s *goBackNSender) Next(w *Window) uint64            { return max(s.next, w.Acked) }
func (s *goBackNSender) Sent(_ *Window, packet uint64)    { s.next = packet + 1 }
func (s *goBackNSender) Missing(_ *Window, packet uint64) { s.next = packet }
func (s *goBackNSender) Rewind(w *Window)                 { s.next = w.Acked }
func (s *goBackNSender) Frontier(w *Window) uint64        { return s.Next(w) }

type goBackNReceiver struct {
	expected      uint64
	gap, reported bool
}

func (r *goBackNReceiver) Expected() uint64 { return r.expected }

func (r *goBackNReceiver) Receive(_ units.Time, packet uint64, _ bool) bool {
	if packet != r.expected {
		r.gap = r.gap || packet > r.expected
		return false
	}
	*r = goBackNReceiver{expected: packet + 1}
	return true
}

func (r *goBackNReceiver) Probed(_ units.Time, frontier uint64) {
	if frontier > r.expected {
		r.gap, r.reported = true, false
	}
}

func (r *goBackNReceiver) ReportAt() units.Time {
	if r.gap && !r.reported {
		return 0
	}
	return units.Never
}

func (r *goBackNReceiver) Report(_ units.Time, missing func(uint64)) {
	r.reported = true
	missing(r.expected)
}
