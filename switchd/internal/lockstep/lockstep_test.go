package lockstep

import (
	"bytes"
	"math/rand/v2"
	"reflect"
	"slices"
	"testing"

	"pgregory.net/rapid"

	"gselab/switchd"
	"gselab/switchd/device"
	"gselab/switchd/internal/lockstep/locksteptest"
	"gselab/switchd/node"
	"gselab/switchd/units"
)

type packet struct {
	port  int
	bytes []byte
}

// station is a stepper on in-memory links.
type station struct {
	*Stepper
	spec    *node.Spec
	network *network
	inbox   []packet
	// runnable is false while a daemon would sleep for want of packets.
	runnable, done bool
}

func (s *station) Send(port int, sent []byte) {
	end := s.spec.Ports[port]
	peer := s.network.stations[end.Peer]
	peer.inbox, peer.runnable = append(peer.inbox, packet{end.PeerPort, bytes.Clone(sent)}), true
	if len(peer.inbox) > Window(peer.spec.Ports) || len(sent) > MaxPacket {
		s.network.t.Fatalf("%s has %d packets waiting, the last of %d bytes", peer.spec.Name, len(peer.inbox), len(sent))
	}
	s.network.packets++
}

func (*station) Flush() error { return nil }

type network struct {
	t        rapid.TB
	stations []*station
	senders  []locksteptest.Sender
	random   *rand.Rand
	// reorder shuffles each batch that is read.
	reorder bool
	quiet   units.Time
	packets int
}

func newNetwork(t rapid.TB, specs []node.Spec, senders []locksteptest.Sender, seed uint64) *network {
	n := &network{t: t, senders: slices.Clone(senders), random: rand.New(rand.NewPCG(seed, 0))}
	for id := range specs {
		var app device.Application
		if id < len(senders) {
			app = &n.senders[id]
		}
		stepper, err := New(&specs[id], app)
		if err != nil {
			t.Fatal(err)
		}
		n.stations = append(n.stations, &station{Stepper: stepper, spec: &specs[id], network: n})
	}
	return n
}

// advance runs the stations in random order, and one of them only when no other can.
func (n *network) advance(to units.Time) (nodes []locksteptest.Observation, inFlight int) {
	for _, s := range n.stations {
		s.Begin(to, n.quiet)
		s.runnable, s.done = true, false
	}
	starved := n.stations[n.random.IntN(len(n.stations))]
	for {
		ready := slices.DeleteFunc(slices.Clone(n.stations), func(s *station) bool { return s.done || !s.runnable || s == starved })
		if len(ready) == 0 {
			if starved.done || !starved.runnable {
				break
			}
			ready = append(ready, starved)
		}
		n.turn(ready[n.random.IntN(len(ready))])
	}
	n.quiet, nodes = units.Never, make([]locksteptest.Observation, len(n.stations))
	for id, s := range n.stations {
		if !s.done || len(s.inbox) > 0 {
			n.t.Fatalf("%s: done is %v, with %d packets unread", s.spec.Name, s.done, len(s.inbox))
		}
		s.Node().Status(to, &nodes[id].Status)
		n.quiet, inFlight = min(n.quiet, s.Node().Next()), inFlight+s.Node().InFlight()
		if id < len(n.senders) {
			report, _ := n.senders[id].Report()
			nodes[id].Report = string(report)
		}
	}
	return nodes, inFlight
}

func (n *network) turn(s *station) {
	count := n.random.IntN(len(s.inbox) + 1)
	batch := s.inbox[:count]
	if n.reorder {
		n.random.Shuffle(count, func(i, j int) { batch[i], batch[j] = batch[j], batch[i] })
	}
	for _, p := range batch {
		if err := s.Receive(p.port, p.bytes); err != nil {
			n.t.Fatal(err)
		}
	}
	s.inbox = s.inbox[count:]
	s.runnable = len(s.inbox) > 0
	var err error
	if s.done, err = s.Run(s); err != nil {
		n.t.Fatal(err)
	}
}

func TestAnyScheduleGivesVirtualTimesResult(t *testing.T) {
	var completions int
	rapid.Check(t, func(t *rapid.T) {
		preset := rapid.SampledFrom(switchd.Presets()).Draw(t, "scheme")
		specs, err := locksteptest.Fabric(preset.Settings, func() (units.Rate, units.Time) {
			return rapid.SampledFrom([]units.Rate{100, 10, 400}).Draw(t, "Gb/s") * units.Gbps,
				rapid.SampledFrom([]units.Time{1000, 70, 333, 5000}).Draw(t, "ns") * units.Nanosecond
		})
		if err != nil {
			t.Fatal(err)
		}
		locksteptest.AddFaults(specs, rand.New(rand.NewPCG(rapid.Uint64().Draw(t, "fault seed"), 0)), rapid.IntRange(0, 8).Draw(t, "faults"))
		senders := make([]locksteptest.Sender, locksteptest.Hosts)
		for host := range senders {
			// Many tiny messages fill a link with the smallest frames.
			load := rapid.SampledFrom([][2]int{{2, 100_000}, {1500, 1}, {0, 1}}).Draw(t, "messages and bytes")
			senders[host] = locksteptest.Sender{
				Host: host, Count: load[0], Size: units.Bytes(load[1]), At: units.Time(rapid.Int64Range(0, 30e6).Draw(t, "at")),
			}
		}
		reference, err := locksteptest.NewReference(specs, senders)
		if err != nil {
			t.Fatal(err)
		}
		n := newNetwork(t, specs, senders, rapid.Uint64().Draw(t, "schedule"))
		n.reorder = rapid.Bool().Draw(t, "reorder")
		for to := units.Time(0); to < 70*units.Microsecond; {
			to += 1 + n.randomTime(20*units.Microsecond)
			want, wantInFlight := reference.Advance(to)
			got, inFlight := n.advance(to)
			if !reflect.DeepEqual(got, want) || inFlight != wantInFlight {
				t.Fatalf("the nodes differ at %v, with %d and %d frames in flight", to, inFlight, wantInFlight)
			}
			completions += len(got[1].Report)
		}
	})
	if completions == 0 {
		t.Error("no message completed, so nothing was compared")
	}
}

// Link retry copies each route update, and the nodes share one pool of frames only in virtual time.
func TestRouteUpdatesUnderLinkRetryAreAlikeInBothEngines(t *testing.T) {
	const us, secondSpine = units.Microsecond, locksteptest.Hosts + 3
	for _, preset := range switchd.Presets() {
		if preset.Settings.LinkRecovery != "retry" {
			continue
		}
		specs, err := locksteptest.Fabric(preset.Settings, func() (units.Rate, units.Time) { return 100 * units.Gbps, us })
		if err != nil {
			t.Fatal(err)
		}
		node.Inject(specs, secondSpine, node.Fault{Kind: node.NodeDown, At: 25 * us, Until: 50 * us})
		senders := make([]locksteptest.Sender, locksteptest.Hosts)
		reference, err := locksteptest.NewReference(specs, senders)
		if err != nil {
			t.Fatal(err)
		}
		want, _ := reference.Advance(100 * us)
		if got, _ := newNetwork(t, specs, senders, 1).advance(100 * us); !reflect.DeepEqual(got, want) {
			t.Errorf("%s: the engines differ", preset.Name)
		}
	}
}

// A frame that takes 300 µs must not let its receiver run that far ahead.
func TestASlowedLinkStaysWithinTheWindow(t *testing.T) {
	specs, err := locksteptest.Fabric(switchd.Presets()[1].Settings, func() (units.Rate, units.Time) { return 400 * units.Gbps, 70 * units.Nanosecond })
	if err != nil {
		t.Fatal(err)
	}
	node.Inject(specs, locksteptest.Hosts, node.Fault{Kind: node.SlowLink, Port: 3, Until: units.Never, Speed: 100 * units.Mbps})
	senders := []locksteptest.Sender{{}, {Host: 1, Count: 5000, Size: 1, At: 5 * units.Microsecond}, {}, {}}
	n := newNetwork(t, specs, senders, 1)
	if nodes, _ := n.advance(40 * units.Microsecond); nodes[1].Status.Ports[0].TxFrames < int64(Window(specs[1].Ports)) {
		t.Errorf("the host sent only %d frames", nodes[1].Status.Ports[0].TxFrames)
	}
}

func (n *network) randomTime(limit units.Time) units.Time {
	return units.Time(n.random.Int64N(int64(limit)))
}

func idleNetwork(t rapid.TB) *network {
	specs, err := locksteptest.Fabric(switchd.Presets()[0].Settings, func() (units.Rate, units.Time) { return 100 * units.Gbps, units.Microsecond })
	if err != nil {
		t.Fatal(err)
	}
	return newNetwork(t, specs, make([]locksteptest.Sender, locksteptest.Hosts), 1)
}

func TestAnIdleFabricSkipsAhead(t *testing.T) {
	n := idleNetwork(t)
	n.advance(units.Millisecond)
	n.packets = 0
	n.advance(units.Second)
	if ends := 2 * 8; n.packets != ends {
		t.Errorf("an idle second took %d packets, want one from each of %d link ends", n.packets, ends)
	}
}

func TestPacketsThatBreakTheRules(t *testing.T) {
	sync := func(at units.Time, sequence uint32) []byte {
		return appendTrailer(bytes.Clone(syncHeader[:]), at, sequence, flagSync)
	}
	for name, c := range map[string]struct {
		second   []byte
		refused  bool
		received uint32
	}{
		"foreign frame":   {make([]byte, 60), false, 1},
		"after a gap":     {sync(2000, 2), false, 1},
		"in order":        {sync(2000, 1), false, 2},
		"duplicate":       {sync(2000, 0), true, 1},
		"broken promise":  {appendTrailer(make([]byte, 60), 999, 1, 0), true, 1},
		"not a frame":     {appendTrailer(make([]byte, 3), 2000, 1, 0), true, 1},
		"impossible time": {sync(units.Never+1, 1), true, 1},
	} {
		s := idleNetwork(t).stations[0]
		if err := s.Receive(0, sync(1000, 0)); err != nil {
			t.Fatal(err)
		}
		if err := s.Receive(0, c.second); (err != nil) != c.refused || s.Tallies(nil)[0].Received != c.received {
			t.Errorf("%s: error %v, tally %+v", name, err, s.Tallies(nil))
		}
	}
}

func FuzzReceive(f *testing.F) {
	f.Add(appendTrailer(bytes.Clone(syncHeader[:]), 5, 0, flagSync|flagLast))
	f.Add(appendTrailer(make([]byte, 60), 5, 0, 0))
	f.Add([]byte(magic))
	f.Fuzz(func(t *testing.T, packet []byte) {
		s := idleNetwork(t).stations[0]
		err := s.Receive(0, packet)
		if accepted := s.Tallies(nil)[0].Received > 0; accepted && (err != nil || !bytes.HasSuffix(packet, []byte(magic))) {
			t.Errorf("accepted a packet without a trailer, or with the error %v", err)
		}
	})
}
