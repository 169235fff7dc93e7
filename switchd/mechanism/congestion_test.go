package mechanism_test

import (
	"encoding/binary"
	"fmt"
	"testing"

	"gselab/switchd/device"
	"gselab/switchd/frame"
	"gselab/switchd/mechanism"
	"gselab/switchd/mechanism/mechanismtest"
	"gselab/switchd/units"
)

type seenCounters struct {
	Packets      int64       `json:"packets" help:"Packets that ACKs have delivered."`
	Bytes        units.Bytes `json:"bytes" help:"Their message bytes."`
	Marks        int64       `json:"marks" help:"ACKs with a mark."`
	Losses       int64       `json:"losses" help:"Losses and timeouts."`
	LongestTrip  units.Time  `json:"peak_trip" gauge:"true" help:"Longest round trip."`
	DeepestQueue units.Bytes `json:"peak_queue" gauge:"true" help:"Deepest queue that telemetry has shown."`
}

var seen = device.NewCounterGroup[seenCounters]("seen")

func init() {
	register := func(name string, d mechanism.Description, control mechanism.Congestion, build func(*seenCounters) mechanism.Controller) {
		d.Axis, d.Name, d.Summary, d.Counters = mechanism.CongestionControl, name, "a test of the seam", seen
		d.Congestion = func(c *mechanism.Chassis) mechanism.Congestion {
			own, counters := control, seen.Of(&c.Counters)
			own.New = func() mechanism.Controller { return build(counters) }
			return own
		}
		mechanism.Register(d)
	}
	register("delay", mechanism.Description{}, mechanism.Congestion{Needs: mechanism.Needs{Window: true}},
		func(c *seenCounters) mechanism.Controller { return &delayWindow{observer: observer{c}} })
	register("observer", mechanism.Description{}, mechanism.Congestion{Needs: mechanism.Needs{Marks: true}},
		func(c *seenCounters) mechanism.Controller { return observer{c} })
	register("stop-and-wait", mechanism.Description{}, mechanism.Congestion{Needs: mechanism.Needs{Acks: true}},
		func(c *seenCounters) mechanism.Controller { return stopAndWait{observer{c}} })
	register("telemetry",
		mechanism.Description{Fit: func(_ *device.Settings, h *mechanism.Hardware) { h.ExtensionBytes = 4 }, Stage: writeQueues},
		mechanism.Congestion{
			Needs:       mechanism.Needs{Acks: true, Arrivals: true},
			NewReceiver: func() mechanism.CongestionReceiver { return returnTelemetry{} },
		},
		func(c *seenCounters) mechanism.Controller { return observer{c} })
}

// observer limits nothing, and counts what it is told.
type observer struct{ seen *seenCounters }

func (observer) Start(*mechanism.Flow, *mechanism.Limits) {}
func (observer) Sent(mechanism.Packet, *mechanism.Limits) {}

func (o observer) Feedback(f *mechanism.Feedback, _ *mechanism.Limits) {
	s := o.seen
	s.Packets += int64(f.Packets)
	s.Bytes += f.Bytes
	s.LongestTrip = max(s.LongestTrip, f.RoundTrip)
	if f.Marked {
		s.Marks++
	}
	if f.Kind == mechanism.Loss || f.Kind == mechanism.Timeout {
		s.Losses++
	}
	if f.Telemetry != nil {
		s.DeepestQueue = max(s.DeepestQueue, units.Bytes(binary.BigEndian.Uint32(f.Telemetry)))
	}
}

// delayWindow aims at a round trip of twice the idle one.
type delayWindow struct {
	observer
	target units.Time
	window float64
}

func (d *delayWindow) Start(flow *mechanism.Flow, limits *mechanism.Limits) {
	d.target, d.window = 2*flow.RoundTrip, float64(flow.PathRate.BytesIn(flow.RoundTrip)/flow.Wire)
	limits.Window = int(d.window)
}

func (d *delayWindow) Feedback(f *mechanism.Feedback, limits *mechanism.Limits) {
	d.observer.Feedback(f, limits)
	switch {
	case f.RoundTrip > d.target:
		d.window = max(1, d.window-float64(f.Packets)/2)
	case f.RoundTrip > 0:
		d.window += float64(f.Packets) / d.window
	}
	limits.Window = int(d.window)
}

// stopAndWait holds the next packet for a second, unless an ACK comes first.
type stopAndWait struct{ observer }

func (stopAndWait) Sent(p mechanism.Packet, limits *mechanism.Limits) {
	limits.Next = p.Now + units.Second
}

func (stopAndWait) Feedback(f *mechanism.Feedback, limits *mechanism.Limits) { limits.Next = f.Now }

// writeQueues has each switch put its queue in the packets that leave it, if that is the deepest so far.
func writeQueues(sw *mechanism.Switch) mechanism.Stage {
	sw.OnDepart(func(_ units.Time, out *mechanism.Port, f *frame.Frame) {
		if telemetry := sw.Extension(f); telemetry != nil && f.IsData() {
			binary.BigEndian.PutUint32(telemetry, max(binary.BigEndian.Uint32(telemetry), uint32(out.Queued(f.Priority))))
		}
	})
	return nil
}

type returnTelemetry struct{}

func (returnTelemetry) Receive(p *mechanism.Arrival, reply *mechanism.Reply) {
	reply.Telemetry = p.Telemetry
}
func (returnTelemetry) Wake(units.Time, *mechanism.Reply) {}

const (
	incastSenders = 4
	incastSize    = 2_000_000
)

// incast has flows to h0 through one switch, and returns when they have ended. It loses every nth data packet or ACK, unless that is zero.
func incast(t *testing.T, s *device.Settings, nth int) (f *mechanismtest.Fabric, took units.Time, deepest units.Bytes) {
	t.Helper()
	f = mechanismtest.NewFabric(t, s, mechanismtest.Shape{Leaves: 1, HostsPerLeaf: incastSenders + 1})
	for src := 1; src <= incastSenders; src++ {
		f.Send(src, 0, incastSize, 0)
	}
	count := 0
	f.Watch(func(h mechanismtest.Hop) bool {
		if nth == 0 || h.From != "leaf0" || h.Frame.Kind != frame.RoCE {
			return false
		}
		count++
		return count%nth == 0
	})
	took = f.Finish(100 * units.Millisecond)
	return f, took, f.Counters("leaf0").Ports[0].PeakQueueBytes
}

func eachRecovery(t *testing.T, base, control string, test func(t *testing.T, s *device.Settings)) {
	for _, recovery := range []string{"go-back-n", "selective-repeat"} {
		for _, ackEvery := range []int{1, 4} {
			t.Run(fmt.Sprint(control, " ", recovery, " ", ackEvery), func(t *testing.T) {
				s := mechanismtest.Scheme(t, base, mechanism.CongestionControl, control)
				s.LossRecovery, s.NIC.AckEvery = recovery, ackEvery
				test(t, s)
			})
		}
	}
}

func TestADelayBasedWindowKeepsAnIncastsQueueShort(t *testing.T) {
	least := mechanismtest.Rate.TimeFor(incastSenders * incastSize)
	eachRecovery(t, "ecmp", "delay", func(t *testing.T, s *device.Settings) {
		if _, took, deepest := incast(t, s, 0); deepest > 250*units.KB || took > least*110/100 {
			t.Errorf("the queue reached %v, and it took %v of at least %v", deepest, took, least)
		}
		if _, took, _ := incast(t, s, 97); took > 2*least {
			t.Errorf("with losses it took %v of at least %v", took, least)
		}
		s.CongestionControl = "none"
		if _, _, deepest := incast(t, s, 0); deepest < 5*units.MB {
			t.Errorf("without the window the queue reached only %v", deepest)
		}
	})
}

func TestEveryPacketIsDeliveredOnceInTheFeedback(t *testing.T) {
	for _, control := range []string{"delay", "observer"} {
		eachRecovery(t, "roce-pfc", control, func(t *testing.T, s *device.Settings) {
			f, _, _ := incast(t, s, 97)
			if got := seen.Of(f.Counters("h1")); got.Bytes != incastSize || got.Packets != (incastSize+4095)/4096 || got.Losses == 0 {
				t.Errorf("%+v", *got)
			}
		})
	}
}

func TestAControllerWithoutAWindowSeesRoundTripsAndMarks(t *testing.T) {
	eachRecovery(t, "roce", "observer", func(t *testing.T, s *device.Settings) {
		s.FlowControl = "none"
		f, _, deepest := incast(t, s, 0)
		var marks int64
		for src := 1; src <= incastSenders; src++ {
			got, queueing := seen.Of(f.Counters(fmt.Sprint("h", src))), mechanismtest.Rate.TimeFor(deepest)
			marks += got.Marks
			if got.LongestTrip < queueing || got.LongestTrip > queueing+10*mechanismtest.Delay {
				t.Errorf("the longest round trip was %v, behind a queue of %v", got.LongestTrip, queueing)
			}
		}
		if c := f.Counters("h0").NIC; marks == 0 || marks != c.MarkedPackets || c.CNPsSent != 0 {
			t.Errorf("%d ACKs told of %d marks, beside %d CNPs", marks, c.MarkedPackets, c.CNPsSent)
		}
	})
}

func TestFeedbackCanBringTheNextPacketForward(t *testing.T) {
	const packets = 10
	s := mechanismtest.Scheme(t, "ecmp", mechanism.CongestionControl, "stop-and-wait")
	f := mechanismtest.NewFabric(t, s, mechanismtest.Shape{Leaves: 1, HostsPerLeaf: 2})
	f.Send(1, 0, packets*4096, 0)
	if trip := f.Finish(units.Millisecond) / packets; trip < 4*mechanismtest.Delay || trip > 5*mechanismtest.Delay {
		t.Errorf("a packet took %v, and not a round trip", trip)
	}
}

func TestAControllerReadsTheTelemetryThatASwitchWrote(t *testing.T) {
	eachRecovery(t, "ecmp", "telemetry", func(t *testing.T, s *device.Settings) {
		f, _, deepest := incast(t, s, 0)
		if got := seen.Of(f.Counters("h1")).DeepestQueue; got > deepest || got < deepest*98/100 {
			t.Errorf("telemetry showed a queue of %v, and the switch had %v", got, deepest)
		}
	})
}

func TestAddedControllersConform(t *testing.T) {
	for _, c := range [][2]string{{"roce", "delay"}, {"roce-spray", "delay"}, {"roce-spray", "observer"}, {"gse-e2e", "telemetry"}} {
		t.Run(c[0]+" "+c[1], func(t *testing.T) {
			mechanismtest.Conform(t, mechanismtest.Scheme(t, c[0], mechanism.CongestionControl, c[1]))
		})
	}
}
