package fec_test

import (
	"slices"
	"testing"

	"gselab/switchd/device"
	"gselab/switchd/frame"
	"gselab/switchd/internal/chassis"
	"gselab/switchd/internal/fec"
	"gselab/switchd/units"
)

const (
	rate     = 100 * units.Gbps
	fullSize = 4158
)

// link is a receiver with one port, and a stand-in for the sender that
// confirms each request with its next frame.
type link struct {
	*chassis.Chassis
	t      *testing.T
	pool   frame.Pool
	now    units.Time
	timers []units.Time
	// delays has, for each data frame passed on, how long that took.
	delays   []units.Time
	arrivals []units.Time
	passed   int

	// requests has the lengths of the codes asked for, and unanswered those to confirm.
	requests, unanswered []uint32
	deaf                 bool
}

func newLink(t *testing.T, rate units.Rate, settings device.FEC) *link {
	l := &link{t: t, timers: []units.Time{units.Never, units.Never}, passed: -1}
	config := &device.Config{Seed: 1, Settings: &device.Settings{}, Ports: []device.Port{{Rate: rate, Delay: units.Microsecond, FEC: settings}}}
	l.Chassis = chassis.New(config, chassis.Hardware{NewArbiter: func(*chassis.Chassis) chassis.Arbiter { return nil }}, l, &l.pool)
	dispatch := chassis.DispatchOf(l.Chassis)
	dispatch.Owner, dispatch.Forward = l, l.take
	if settings != (device.FEC{}) {
		fec.Plug(l.Chassis)
	}
	return l
}

func (l *link) take(now units.Time, _ *chassis.Port, f *frame.Frame) {
	if int(f.Arg) <= l.passed {
		l.t.Fatalf("frame %d came out after frame %d", f.Arg, l.passed)
	}
	l.passed = int(f.Arg)
	l.delays = append(l.delays, now-l.arrivals[f.Arg])
	l.Consume(f)
}

func (l *link) Send(_ int, f *frame.Frame, _ units.Time) {
	l.requests = append(l.requests, f.Arg)
	if !l.deaf {
		l.unanswered = append(l.unanswered, f.Arg)
	}
}

func (l *link) WakeAt(timer device.Timer, at units.Time)            { l.timers[timer] = at }
func (*link) Produce(units.Time, *chassis.Port, uint8) *frame.Frame { return nil }
func (*link) Departing(units.Time, *chassis.Port, *frame.Frame)     {}

func (l *link) wait(d units.Time) {
	l.now += d
	for at := slices.Min(l.timers); at < l.now; at = slices.Min(l.timers) {
		timer := slices.Index(l.timers, at)
		l.timers[timer] = units.Never
		chassis.AsDevice(l.Chassis).Wake(at, device.Timer(timer))
	}
}

func (l *link) arrive(f frame.Frame) {
	l.wait(l.Ports[0].TimeFor(f.Wire()))
	held := l.pool.New()
	*held = f
	chassis.AsDevice(l.Chassis).Receive(l.now, 0, held)
}

// stream sends frames back to back.
func (l *link) stream(count int, size uint16) {
	for range count {
		for ; len(l.unanswered) > 0; l.unanswered = l.unanswered[1:] {
			l.arrive(frame.Frame{Kind: frame.FECChoice, Opcode: 1, Arg: l.unanswered[0], Size: frame.MinSize})
		}
		f := frame.Frame{Kind: frame.RoCE, Size: size, Arg: uint32(len(l.arrivals))}
		l.arrivals = append(l.arrivals, l.now+l.Ports[0].TimeFor(f.Wire()))
		l.arrive(f)
	}
}

// latency returns what a lone frame pays now.
func (l *link) latency() units.Time {
	l.wait(units.Microsecond)
	l.stream(1, frame.MinSize)
	l.wait(units.Microsecond)
	return l.delays[len(l.delays)-1]
}

func (l *link) lost() int64 { return l.Counters.Drops[device.DropBitErrors] }

func (l *link) setBER(ber float64) {
	if chassis.DispatchOf(l.Chassis).Decoder == nil {
		fec.Plug(l.Chassis)
	}
	l.Ports[0].FEC.BER = ber
}
