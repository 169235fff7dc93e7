package live

import (
	"context"
	"errors"
	"fmt"
	"math"
	"strings"
	"testing"

	"gselab/orchestrator/internal/engine"
	"gselab/orchestrator/internal/engine/memory"
	"gselab/orchestrator/internal/engine/virtual"
	"gselab/orchestrator/internal/spec/input"
	"gselab/orchestrator/internal/tools/testkit"
	"gselab/switchd/units"
)

func TestFaultsKeepTheirTimesRelativeToTheFlows(t *testing.T) {
	const us = units.Microsecond
	c := smallClock(t, "switch.detection_delay=1ms")
	c.finish(t)
	c.pass(t, units.Millisecond-c.fabrics.now)
	c.enter(t, "kind=link-down link=leaf0-spine0 for=1ms")
	c.enter(t, "kind=loss link=h0-leaf0 rate=1% at=650us for=30us")
	c.enter(t, "kind=slow-link link=h1-leaf0 rate=90% for=700us")
	c.pass(t, 600*us)
	receipt := c.enter(t, "pattern=permutation size=1MB")
	c.enter(t, "kind=black-hole link=h3-leaf1 at=5us for=1us")
	for i, want := range [][2]units.Time{{-600 * us, 400 * us}, {50 * us, 80 * us}, {0, 100 * us}, {5 * us, 6 * us}} {
		if f := c.episodes.latest.faults[i]; [2]units.Time{f.At - receipt.Delay, f.Until - receipt.Delay} != want {
			t.Errorf("the flows start at %v, and the %s lasts from %v to %v", receipt.Delay, f.Kind, f.At, f.Until)
		}
	}
	if listed := c.status().Active[1]; listed.At != receipt.At+50*us {
		t.Errorf("the flows start at %v, and the loss is listed at %v", receipt.At, listed.At)
	}
}

// The lab file has the same fault and the same two entries of traffic, on one set of devices.
func TestNewDevicesKnowWhatThoseOfALabFileWould(t *testing.T) {
	const words = "pattern=alltoall size=400KB"
	for _, c := range []struct{ fault, setting string }{
		{"kind=black-hole link=leaf0-spine0", "topology.gsos=false"},
		{"kind=black-hole link=leaf1-spine1", "topology.gsos=true"},
		{"kind=black-hole link=leaf0-spine0 from=spine0", "switch.keepalive=20us"},
		{"kind=link-down link=leaf0-spine0 from=leaf0", "switch.detection_delay=300us"},
		{"kind=link-down link=leaf0-spine0", "switch.detection_delay=300us"},
		{"kind=node-down node=spine1", "switch.detection_delay=300us"},
		{"kind=node-freeze node=spine1", "topology.gsos=false"},
		{"kind=loss link=leaf0-spine0 rate=100%", "topology.gsos=false"},
		{"kind=corruption link=leaf0-spine0 rate=100%", "topology.gsos=false"},
		{"kind=bit-errors link=leaf0-spine0 ber=0.01", "topology.gsos=false"},
		{"kind=flap link=leaf0-spine0 period=7ms down=6ms", "topology.gsos=false"},
		{"kind=gsos-down", "topology.gsos=true"},
		{"kind=pause-storm node=h0", "pfc={watchdog: forward, detection_time: 2ms}"},
		{"kind=slow-link link=leaf0-spine0 rate=50%", "topology.gsos=false"},
	} {
		t.Run(c.fault, func(t *testing.T) {
			// One spine is left, or the flows are sprayed, so the luck of the seed plays little part.
			lab := []string{"schemes=[gse, roce-spray]", "nic.ack_timeout=1ms", c.setting}
			live := smallClock(t, lab...)
			live.finish(t)
			entries, faultAt := ownTraffic, live.enter(t, c.fault).At
			for _, name := range []string{"first", "second", "third"} {
				entries += ", " + asEntry("name="+name+" "+words, live.enter(t, "name="+name+" "+words).At)
				live.finish(t)
				live.pass(t, units.Millisecond)
			}
			file := smallClock(t, append(lab, "traffic=["+entries+"]", "faults=["+asEntry(c.fault, faultAt)+"]")...).finish(t)
			for i, s := range live.finish(t) {
				got, want := *s.Groups["third"].FCTP99Ns, *file[i].Groups["third"].FCTP99Ns
				if math.Abs(got/want-1) > 0.15 {
					t.Errorf("%s: the slowest flow took %v ns, and in the lab file %v", s.Scheme, got, want)
				}
			}
			if difference := differenceFromRun(t, live.episodes.latest); difference != "" {
				t.Error(difference)
			}
		})
	}
}

func TestASilentFaultThatNoTrafficHasMetIsStillUnknown(t *testing.T) {
	c := smallClock(t)
	c.finish(t)
	c.enter(t, "kind=black-hole link=leaf0-spine0")
	c.pass(t, units.Millisecond)
	for _, known := range []bool{false, true} {
		c.enter(t, "pattern=alltoall size=400KB")
		if s := c.finish(t)[0]; (s.RetransmittedPackets == 0) != known {
			t.Errorf("known: %v; %d packets were sent again", known, s.RetransmittedPackets)
		}
	}
}

func TestTrafficBeyondTheMemoryIsRefusedAndChangesNothing(t *testing.T) {
	c := smallClock(t)
	t.Setenv(memory.Variable, "100MB")
	refused := func(err error) {
		t.Helper()
		if !input.IsBad(err) || !strings.Contains(err.Error(), "memory") || c.failure != nil || c.restarts > 0 || c.entries != 2 {
			t.Errorf("got %v, with %d entries after %d restarts", err, c.entries, c.restarts)
		}
	}
	const half = "pattern=incast from=h1-h3 to=h0 size=1KB repeat=4000" // 21 MB, of the 33 beyond the process's own
	c.enter(t, half)
	for _, words := range []string{half, "pattern=Incast from=h1-h3 to=h0 size=1KB repeat=1000000"} {
		_, err := c.inject(t.Context(), &Entry{Words: strings.Fields(words)})
		refused(err)
	}
	_, err := c.set(t.Context(), []string{"ecn.kmin=20KB"})
	refused(err)
	c.enter(t, addedWords)
}

func TestAFailureOfSeveralSchemesIsToldOnce(t *testing.T) {
	c := smallClock(t)
	for want, texts := range map[string][]string{"gse, roce: full": {"full", "full"}, "gse: full; roce: lost": {"full", "lost"}} {
		if got := fmt.Sprint(c.fabrics.each(func(i int, _ *fabricCopy) error { return errors.New(texts[i]) })); got != want {
			t.Errorf("got %q, want %q", got, want)
		}
	}
}

// withoutLinux runs a lab as if its Linux hosts sent nothing, and counts its starts.
type withoutLinux struct {
	virtual.Engine
	starts int
}

func (e *withoutLinux) Start(ctx context.Context, plan *engine.Plan) (engine.Fabric, error) {
	plain := *plan
	plain.Linux = nil
	e.starts++
	return e.Engine.Start(ctx, &plain)
}

func TestALabWithLinuxHostsKeepsItsDevices(t *testing.T) {
	resources, o := smallLab(t, "linux=[{hosts: h3}]", "schemes=[gse]")
	counted := new(withoutLinux)
	resources.Engines[0] = counted
	c, err := newClock(t.Context(), resources, o)
	testkit.Must(t, err)
	c.finish(t)
	c.enter(t, "kind=slow-link link=h0-leaf0 rate=50%")
	check := func(when string, starts int) {
		// 1 MB takes 160 us at 50 Gb/s, and headers add a little.
		s := c.finish(t)[0]
		if took := *s.Groups["flow"].FCTP99Ns; took < 160e3 || took > 175e3 || *s.JobTimeNs > 180e3 || s.FlowsCompleted != 25 ||
			len(s.Faults) != 1 || counted.starts != starts {
			t.Errorf("%s: %d starts, %d flows done at %v ns, of which one took %v",
				when, counted.starts, s.FlowsCompleted, *s.JobTimeNs, took)
		}
		if got := c.episodes.latest.recorders[0].Record().Counters[1].NIC.GoodputBytes; got != units.MB+6*units.KB {
			t.Errorf("%s: the episode counts %v at h1", when, got)
		}
	}
	for range 2 {
		c.pass(t, 300*units.Microsecond)
		c.enter(t, "pattern=flow from=h0 to=h1 size=1MB")
		c.enter(t, "pattern=allreduce size=4KB")
		check("an episode", 1)
	}
	_, err = c.set(t.Context(), []string{"ecn.kmin=20KB"})
	testkit.Must(t, err)
	check("its replay", 2)
}
