package benchmark

import (
	"context"
	"fmt"
	"testing"

	"gselab/orchestrator/internal/engine/virtual"
	"gselab/orchestrator/internal/run"
	"gselab/orchestrator/internal/spec/lab"
)

func TestGoodputIsTheRateTimesThePayloadsShare(t *testing.T) {
	r := measure(t, []string{"5.1"}, []string{"roce"}, "topology={leaves: 1, spines: 0, hosts_per_leaf: 2, link: {delay: 100ns}}")
	// A message has a RETH of 16 bytes, and in the other direction each packet has an ACK of 86.
	for size, payload := range map[string]float64{"64B": 64, "1KiB": 1024, "4KiB": 4096} {
		for _, l := range lines(t, r, "5.1", size) {
			l.near(t, "Efficiency (%)", 100*payload/(payload+98), 0.001)
			l.near(t, "Throughput (Tbps)", 0.1*payload/(payload+98), 0.001)
			l.near(t, "Port utilization (%)", 100, 0.001)
		}
		for _, l := range lines(t, r, "5.1-2", size) {
			l.near(t, "Throughput (Tbps)", 0.2*payload/(payload+98+86), 0.005)
		}
	}
	for _, l := range lines(t, r, "5.1", "4MiB") {
		l.near(t, "Efficiency (%)", 100*payloadShare, 0.001)
	}
}

func TestIdleLatencyIsTheLinksDelayAndSerialization(t *testing.T) {
	r := measure(t, []string{"5.2", "6.2"}, []string{"roce", "uet"}, "topology={leaves: 2, spines: 1, hosts_per_leaf: 1}",
		"switch.latency=300ns")
	// A message of a pingpong has a RETH and immediate data.
	want := (4*(1000+(4096+82+16+4)*nsPerByte) + 3*300) / 1e3
	idle := lines(t, r, "5.2", "roce", "4KiB", unloaded)[0]
	idle.near(t, "Min (us)", want, 1e-6)
	idle.near(t, "P99.9 (us)", want, 0.002)
	idle.is(t, "Samples", 2.0*tripsPerTrial-1)
	lines(t, r, "5.2-2", "roce", "4KiB", unloaded)[0].near(t, "P50 (us)", 2*want, 0.002)
	lines(t, r, "6.2", "UET RUD", "4KiB", unloaded)[0].near(t, "First (us)", want, 0.002)
	busy := lines(t, r, "5.2", "roce", "4KiB", loaded)[0]
	busy.between(t, "Increase factor", 1.01, 2)
	busy.near(t, "Increase factor", busy.number("Mean (us)")/idle.number("Mean (us)"), 1e-9)
}

func TestBurstCapacityIsWhatTheDraftsSearchWouldFind(t *testing.T) {
	set := []string{star, "switch.buffer=1MiB"}
	r := measure(t, []string{"5.3"}, []string{"ecmp", "roce"}, set...)
	lossy := lines(t, r, "5.3", "ecmp", "2:1")[0]
	lossy.is(t, "Bound", "exactly")
	// The queue may take half of the buffer, and grows by one sender's frames.
	lossy.near(t, "Capacity (bytes)", 1<<19, 0.03)
	for more, loses := range []bool{false, true} {
		burst := fmt.Sprintf("traffic=[{pattern: incast, from: h1-h2, to: h0, size: %d}]",
			(int(lossy.number("Capacity (frames)"))+more)*4096)
		l, err := lab.Load("permutation", lab.Overrides{Schemes: []string{"ecmp"}, Set: append(set, burst, "expect=[]")})
		must(t, err)
		plan, err := l.Plan("ecmp")
		must(t, err)
		summary, err := run.Plan(context.Background(), virtual.Engine{}, plan, run.Options{})
		must(t, err)
		if summary.Drops > 0 != loses {
			t.Errorf("a burst of %d frames more than the capacity lost %d", more, summary.Drops)
		}
	}
	lossless := lines(t, r, "5.3", "roce", "2:1")[0]
	lossless.is(t, "Bound", "at least")
	lossless.between(t, "Frames before a pause", 1, lossy.number("Capacity (frames)"))
}

func TestMarksFollowTheRampAtAnyRate(t *testing.T) {
	r := measure(t, []string{"7.1"}, []string{"roce"}, star, "topology.link.rate=400Gbps", "ecn.pmax=80%", "switch.latency=1us",
		"switch.buffer=8MiB")
	for _, threshold := range []string{"100KB", "1MB"} {
		l := lines(t, r, "7.1", threshold)[0]
		l.is(t, "Marked below T (%)", 0.0)
		l.is(t, "above 2T (%)", 100.0)
		for part, column := range []string{"to 1.25T (%)", "to 1.5T (%)", "to 1.75T (%)", "to 2T (%)"} {
			want := 80 * (float64(part) + 0.5) / 4
			l.between(t, column, want-4, want+4)
		}
		l.between(t, "Deviation at T (%)", 0, 8)
		l.between(t, "Deviation at 2T (%)", -3, 0)
	}
	tooDeep := lines(t, r, "7.1", "5MB")[0]
	tooDeep.is(t, "above 2T (%)", nil)
	tooDeep.is(t, "Deviation at 2T (%)", nil)
}

func TestTwoSendersUnderPFCArePausedForHalfOfTheTime(t *testing.T) {
	b := prepare(t, Options{Tests: []string{"7.2"}, Seeds: 1, Scale: small}, "permutation", []string{"roce-pfc"}, star,
		"pfc.threshold=50KB")
	l := lines(t, finish(t, b), "7.2", 2.0)[0]
	length := incastUnits * b.bench.unit()
	l.near(t, "Throughput (Gbps)", 100*payloadShare, 0.001)
	l.between(t, "Longest paused port (us)", 0.49*microseconds(length), 0.55*microseconds(length))
	// A sender's bytes in the switch grow at half of its rate.
	l.near(t, "Onset (us)", 1+2*50e3*nsPerByte/1e3, 0.1)
	l.is(t, "Hop 2 (PAUSE/s)", 0.0)
	// Every pause is ended by an XON, which does not count.
	l.near(t, "Hop 1 (PAUSE/s)", pauseFrames(b.experiment("incast").rows[0].trials[0])/2/length.Seconds(), 0.01)
}

func TestConvergenceNeedsEveryFlowNearItsShare(t *testing.T) {
	c := convergence{flows: 1, window: 8_000_000, bottleneck: 2e9} // a fair share of 1,000 bytes in 8 µs
	for want, flows := range map[string][][]float64{
		"[16]": {{1500, 1090, 1000}, {500, 910, 1000}},
		"[24]": {{1500, 1110, 1000}, {500, 1000, 1000}},
		"[]":   {{1000, 1000, 1000}},
	} {
		f := figures{}
		c.judge(flows, 3, f)
		if got := fmt.Sprint(f["time"]); got != want {
			t.Errorf("%v converged at %s, want %s", flows, got, want)
		}
	}
}

func TestFlowsThatTakeTurnsAreFairAtOnceAndUETNeedsNoPauses(t *testing.T) {
	r := measure(t, []string{"6.4"}, []string{"roce-multiqp", "uet-rccc"}, "topology={leaves: 1, spines: 0, hosts_per_leaf: 3}",
		"schemes.roce-multiqp.marking=none", "pfc.threshold=20KB")
	for _, l := range lines(t, r, "6.4-2", 4.0) {
		l.between(t, "Convergence (us)", l.number("Window (us)"), 2*l.number("Window (us)"))
		l.near(t, "Last JFI", 1, 0.005)
	}
	incast := lines(t, r, "6.4", "UET RUD")[0]
	incast.is(t, "PFC events", 0.0)
	incast.is(t, "Failed flows", 0.0)
	incast.between(t, "Throughput (Gbps)", 95, 100*payloadShare)
}

func TestATrimIsAnsweredWithinARoundTripAndADropLater(t *testing.T) {
	r := measure(t, []string{"6.5"}, []string{"uet"}, star)
	trim, drop := lines(t, r, "6.5", "trim")[0], lines(t, r, "6.5", "drop")[0]
	// The header goes one link on, and the NACK two back.
	trim.between(t, "First retransmission (us)", 3, 4)
	trim.is(t, "Drops", 0.0)
	drop.between(t, "First retransmission (us)", 4, 100)
	drop.is(t, "Trims", 0.0)
}

func TestARingOfSwitchesDeadlocksUnlessAWatchdogActs(t *testing.T) {
	r := finish(t, prepare(t, Options{Tests: []string{"7.4"}, Seeds: 1, Scale: small}, "deadlock", []string{"pfc"}, "switch.buffer=1MiB"))
	cycles, storms := lines(t, r, "7.4-2"), lines(t, r, "7.4")
	cycles[0].is(t, "Deadlocks", "1 of 1")
	cycles[0].is(t, "Goodput (Gbps)", 0.0)
	cycles[1].is(t, "Deadlocks", "0 of 1")
	cycles[1].between(t, "Watchdog events", 1, 100)
	storms[0].is(t, "Watchdog events", 0.0)
	storms[0].is(t, "Deadlocks", "0 of 1")
	storms[1].between(t, "Watchdog events", 1, stormEnds-stormBegins)
	// The two bystanders share no link with the storm, and carry each other's ACKs.
	storms[0].near(t, "During (Gbps)", 100*4096/(4178.0+86), 0.005)
}

func TestOneFlowTakesOneOfFourUplinksUnlessItIsSprayed(t *testing.T) {
	r := measure(t, []string{"8", "6.3"}, []string{"roce", "gse", "roce-flowlet", "uet"},
		"topology={leaves: 2, spines: 4, hosts_per_leaf: 1}")
	hashed := lines(t, r, "8.1")[0]
	hashed.is(t, "MMR", 4.0)
	hashed.is(t, "JFI", 0.25)
	hashed.near(t, "Goodput (%)", 100*payloadShare, 0.02)
	lines(t, r, "8.4", "roce")[0].is(t, "JFI, Q=1", 0.25)
	sprayed := lines(t, r, "8.3", "gse")[0]
	sprayed.between(t, "JFI", 0.85, 1)
	sprayed.is(t, "OOO rate (pkt/s)", 0.0)
	sprayed.is(t, "Fabric restores order", "yes")
	lines(t, r, "6.3", "UET RUD + spray")[0].between(t, "MMR", 1, 1.5)
	if gaps := lines(t, r, "8.2", "DLB"); len(gaps) != 5 {
		t.Errorf("the flowlet gaps are %v, want the scheme's own and four more", gaps)
	}
}

func TestBusBandwidthAndRooflineFollowTheirFormulas(t *testing.T) {
	r := measure(t, []string{"9", "6.6", "10.1", "11.1", "12.1"}, []string{"roce", "uet"}, star)
	const size, ranks = 1 << 20, 4
	// A step of the ring is a piece, whose last packet is then stored once more, and two links. The ACKs share the link.
	step := (size/ranks/4096*(4178+86)+4178)*nsPerByte + 2000
	for table, steps := range map[string]float64{"9.1": 2 * (ranks - 1), "9.3": ranks - 1} {
		l := lines(t, r, table, "roce")[0]
		l.near(t, "BusBW (Gbps)", 8*size/ranks/step, 0.03)
		l.near(t, "Efficiency (%)", l.number("BusBW (Gbps)"), 1e-9)
		times := lines(t, r, table+"-2", "roce")[0]
		times.is(t, "S_fabric (bytes)", steps*size/ranks)
		times.near(t, "JCT/iteration (s)", 8*steps*size/ranks/l.number("BusBW (Gbps)")/1e9, 1e-9)
	}
	lines(t, r, "9.2-2", "roce")[0].is(t, "S_fabric (bytes)", 0.75*size)
	busBW := lines(t, r, "9.1", "roce")[0].number("BusBW (Gbps)")
	lines(t, r, "9.4", "AllReduce")[0].is(t, "roce: ECMP BusBW (Gbps/accel)", busBW)
	lines(t, r, "11.1", "roce")[0].near(t, "JCT ratio", 100/busBW, 1e-9)
	compared := lines(t, r, "6.6", "AllReduce")[0]
	compared.near(t, "UET RUD BusBW (Gbps)", busBW*(1+compared.number("Delta UET/RoCEv2 (%)")/100), 1e-9)

	// 10 ms of compute is cut by 256, to whole microseconds.
	synthetic := lines(t, r, "10.1", "roce", 0.04)[0]
	roofline := 40e3 + 1.5*size*nsPerByte
	synthetic.near(t, "Roofline (s)", 2*roofline/1e9, 1e-9)
	synthetic.near(t, "JCT ratio", (40e3+6*step)/roofline, 0.03)
	lines(t, r, "12.1", "roce", "AllReduce")[0].near(t, "JCT ratio", 1.25+6*2.7e3/(1.5*size*nsPerByte), 0.03)
}

func TestBytesInsideAServerAreNotTheFabrics(t *testing.T) {
	r := measure(t, []string{"9.1"}, []string{"roce"}, fourLeaves, "topology.servers={hosts: 2}")
	lines(t, r, "9.1-2")[0].is(t, "S_fabric (bytes)", 1.75*(1<<20)/2)
}

func TestJobsInterfereOnlyWhereTheyShareALink(t *testing.T) {
	r := measure(t, []string{"10.3"}, []string{"roce-pfc"}, "topology={leaves: 4, spines: 1, hosts_per_leaf: 2}")
	lines(t, r, "10.3")[0].is(t, "Interference factor", 1.0)
	// Two messages share each way of one uplink, and no step of either ring is without one of them.
	lines(t, r, "10.3", 50.0)[0].between(t, "Interference factor", 1.6, 2)
}

func TestLossLastsUntilTheFailureIsDetected(t *testing.T) {
	for _, delay := range []float64{3, 12} {
		scale := small
		scale.MaxSize *= 4
		o := Options{Tests: []string{"11.2", "11.3"}, Seeds: 1, Scale: scale}
		r := finish(t, prepare(t, o, "permutation", []string{"roce-spray"}, twoLeaves, fmt.Sprintf("switch.detection_delay=%gus", delay)))
		lines(t, r, "11.2", "spine-switch")[0].between(t, "Loss duration (us)", delay-0.5, delay)
		link := lines(t, r, "11.2", "leaf-uplink")[0]
		// The far leaf hears of it one link later, and what it sent until then takes another to be dropped.
		link.between(t, "Redistribution (us)", delay, delay+3)
		link.between(t, "JCT overhead (%)", 10, 100)
		lines(t, r, "11.3", "leaf-uplink")[0].is(t, "Zero-impact trials", "0 of 1")
	}
}
