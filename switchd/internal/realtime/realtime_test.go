package realtime

import (
	"bytes"
	"slices"
	"testing"

	"gselab/switchd"
	"gselab/switchd/device"
	"gselab/switchd/frame"
	"gselab/switchd/node"
	"gselab/switchd/units"
)

var noDrops [device.DropReasons]int64

func TestAFlowTakesItsTimeOnTheWireAndWaitsForNoAllowance(t *testing.T) {
	const packets = 2500
	wire := rate.TimeFor(packets * (units.Bytes(frame.RoCESize(frame.OpWriteMiddle, frame.MaxPayload)) + frame.PreambleAndGap))
	for _, scheme := range []string{"gse", "roce"} {
		r := newRig(t, scheme, 0)
		r.post(1)
		// Each of the 8 links there and back takes a tick at most.
		if took := r.finish(); took > 9*tick {
			t.Errorf("%s: one byte took %v", scheme, took)
		}
		r.post(packets * frame.MaxPayload)
		if took := r.finish(); took < wire || took > wire+wire/20 || r.drops() != noDrops {
			t.Errorf("%s: took %v for %v on the wire, with the drops %v", scheme, took, wire, r.drops())
		}
	}
}

func TestEveryPresetRunsLongAfterTheLongestVirtualRun(t *testing.T) {
	for _, preset := range switchd.Presets() {
		t.Run(preset.Name, func(t *testing.T) {
			fresh, old := newRig(t, preset.Name, units.Second), newRig(t, preset.Name, node.LongestRun)
			fresh.post(units.MB)
			old.post(units.MB)
			if was, is := fresh.finish(), old.finish(); is > was+was/10 || old.status("h1").NIC.GoodputBytes != units.MB {
				t.Errorf("1 MB took %v, and %v on new devices", is, was)
			}
		})
	}
}

func TestAStalledNodeLosesAndReordersNothingAndReportsIt(t *testing.T) {
	const stall = 30 * units.Millisecond
	for _, name := range []string{"h0", "leaf0", "spine0", "leaf1", "h1"} {
		r := newRig(t, "gse", 0)
		r.post(20 * units.MB)
		r.run(10 * units.Millisecond)
		r.stalled[r.ID(name)] = true
		r.run(stall)
		clear(r.stalled)
		r.finish()
		if late := r.status(name).Lateness; late.Worst < stall-2*tick || late.Worst > stall+2*tick {
			t.Errorf("%s stalled for %v, and reports %v", name, stall, late.Worst)
		}
		if late := r.status("spine1").Lateness; late.Worst > 2*tick {
			t.Errorf("%s stalled, and spine1 reports %v", name, late.Worst)
		}
		if early := r.status("h1").NIC.OutOfOrderPackets; early > 0 || r.drops() != noDrops {
			t.Errorf("%s stalled: %d packets out of order, and the drops %v", name, early, r.drops())
		}
	}
}

func TestALostCarrierIsRoutedRoundUntilItReturns(t *testing.T) {
	r := newRig(t, "gse", 0)
	viaSpine0 := func() int64 { return r.status("leaf0").Ports[r.Port("leaf0", "spine0")].TxFrames }
	r.post(8 * units.MB)
	r.run(5 * units.Millisecond)
	r.setCarrier("leaf1", "spine0", false)
	r.finish()
	before := viaSpine0()
	r.post(4 * units.MB)
	r.finish()
	if sent := viaSpine0() - before; sent > 10 {
		t.Errorf("%d frames went towards the link that is down", sent)
	}
	r.setCarrier("leaf1", "spine0", true)
	r.run(50 * units.Millisecond)
	r.post(4 * units.MB)
	r.finish()
	if sent := viaSpine0() - before; sent < 250 {
		t.Errorf("only %d frames took the link that has returned", sent)
	}
}

func TestAChangeThatComesLateStillHappens(t *testing.T) {
	const ms = units.Millisecond
	r := newRig(t, "roce", 0)
	r.run(100 * ms)
	leaf := r.runner("leaf0")
	now := leaf.Now()
	faults := []node.Fault{
		{Kind: node.BlackHole, At: now - 30*ms, Until: now - 10*ms},
		{Kind: node.Loss, At: now + ms, Until: units.Never},
		{Kind: node.Delay, At: now + 5*ms, Until: units.Never},
		{Kind: node.Corruption, At: now + units.Second, Until: units.Never},
	}
	r.must(leaf.Change(node.Change{Faults: faults}))
	r.run(10 * ms)
	never := node.Outage{At: units.Never, Until: units.Never}
	r.must(leaf.Change(node.Change{Times: []node.Outage{{At: now - 30*ms, Until: now - 10*ms}, {At: now + ms, Until: now + 2*ms}, never, never}}))
	var got []node.Outage
	for _, f := range leaf.Node().Spec().Faults {
		got = append(got, node.Outage{At: f.At, Until: f.Until})
	}
	want := []node.Outage{{At: now, Until: now + 20*ms}, {At: now + ms, Until: leaf.Now()}, {At: now + 5*ms, Until: leaf.Now()}, never}
	if !slices.Equal(got, want) {
		t.Errorf("got  %v\nwant %v", got, want)
	}
}

func TestAFaultThatIsFarOffStillComes(t *testing.T) {
	r := newRig(t, "roce", 0)
	r.must(r.runner("h0").Change(node.Change{Faults: []node.Fault{{Kind: node.NodeDown, At: 400 * units.Second, Until: units.Never}}}))
	r.post(1)
	r.finish()
	for ; r.now < 401*units.Second; r.now += longestSleep {
		r.run(10 * tick)
	}
	r.run(10 * tick)
	r.post(1)
	if done := r.apps[0].done; done == nil || done.Failure != node.HostDown {
		t.Errorf("the message ended with %+v", done)
	}
}

func TestAHostsPortTakesAnyStationAndCountsWhatItCannotCarry(t *testing.T) {
	arp := func(sender uint32, padding int) []byte {
		from, to, mac := frame.IPv4(sender), frame.IPv4(1), []byte{0x52, 0x54, 0, 1, 2, 3}
		return slices.Concat(bytes.Repeat([]byte{0xFF}, 6), mac, []byte{8, 6, 0, 1, 8, 0, 6, 4, 0, 1},
			mac, from[:], make([]byte, 6), to[:], make([]byte, padding))
	}
	r := newRig(t, "gse", 0)
	r.stalled[1] = true // what comes for h1 stays to be looked at
	for _, sent := range [][]byte{arp(0, 0), arp(7, 0), arp(0, r.Specs[0].LongestFrame()), nil, bytes.Repeat([]byte{0x86}, 100), {1}} {
		r.links[r.ID("leaf0")].put(r.Port("leaf0", "h0"), sent)
	}
	r.run(10 * tick)
	if got := r.links[1].waiting; len(got) != 1 || !bytes.Equal(got[0].bytes, arp(0, shortestPacket-len(arp(0, 0)))) {
		t.Errorf("h1 got %v", got)
	}
	if drops := r.drops(); drops[device.DropOversize] != 2 || drops[device.DropNoRoute] != 3 {
		t.Errorf("the drops are %v", drops)
	}
}
