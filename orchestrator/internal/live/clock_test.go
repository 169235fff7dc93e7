package live

import (
	"fmt"
	"reflect"
	"strings"
	"testing"
	"time"

	"gselab/orchestrator/internal/engine"
	"gselab/orchestrator/internal/engine/virtual"
	"gselab/orchestrator/internal/run/results"
	"gselab/orchestrator/internal/spec/lab"
	"gselab/orchestrator/internal/tools/testkit"
	"gselab/switchd/device"
	"gselab/switchd/units"
)

const (
	ownTraffic = "{name: own, pattern: allreduce, size: 200KB}"
	addedWords = "name=added pattern=allreduce size=400KB"
)

func smallLab(t *testing.T, set ...string) (*Resources, Options) {
	t.Helper()
	l, err := lab.LoadEmpty("small", lab.Overrides{Set: append([]string{
		"topology={leaves: 2, spines: 2, hosts_per_leaf: 2}", "nic.ack_timeout=100us", "traffic=[" + ownTraffic + "]",
	}, set...)})
	testkit.Must(t, err)
	resources := &Resources{ID: "small", EngineName: "virtual", Engines: []engine.Engine{virtual.Engine{}, virtual.Engine{}}}
	return resources, Options{Lab: l, Slowdown: 5000}
}

func smallClock(t *testing.T, set ...string) *clock {
	t.Helper()
	resources, o := smallLab(t, set...)
	c, err := newClock(t.Context(), resources, o)
	testkit.Must(t, err)
	return c
}

func (c *clock) tickUntil(t *testing.T, holds func() bool) {
	t.Helper()
	for steps := 0; !holds(); steps++ {
		if e := c.episodes.latest; c.Loop && !e.open() {
			<-e.measured
		}
		if testkit.Must(t, c.tick(t.Context())); steps > 100_000 {
			t.Fatalf("nothing came of it by %v", c.fabrics.now)
		}
	}
}

// enter injects a fault if the words begin with its kind, and otherwise traffic.
func (c *clock) enter(t *testing.T, words string) Receipt {
	t.Helper()
	receipt, err := c.inject(t.Context(), &Entry{Fault: strings.HasPrefix(words, "kind="), Words: strings.Fields(words)})
	testkit.Must(t, err)
	return receipt
}

func (c *clock) pass(t *testing.T, by units.Time) {
	t.Helper()
	step, err := c.pacer.beginStep(by)
	testkit.Must(t, err)
	c.tickUntil(t, func() bool { return closed(step.over) })
}

func (c *clock) finish(t *testing.T) []*results.Summary {
	t.Helper()
	c.tickUntil(t, func() bool { return !c.episodes.latest.open() })
	<-c.episodes.latest.measured
	return c.episodes.latest.summaries()
}

func asEntry(words string, at units.Time) string {
	return fmt.Sprintf("{%s, at: %v}", strings.NewReplacer(" ", ", ", "=", ": ").Replace(words), at)
}

func TestInjectionEqualsTheSameEntriesInTheLabFile(t *testing.T) {
	for _, fault := range []string{
		"kind=link-down link=leaf0-spine0 for=20us", "kind=flap link=leaf0-spine0 period=30us for=90us",
		"kind=node-down node=spine0 for=50us", "kind=node-down node=h1 for=50us", "kind=node-freeze node=leaf1 for=10us",
		"kind=loss link=h0-leaf0 rate=20% for=40us", "kind=slow-link link=h0-leaf0 rate=25%", "kind=delay link=h0-leaf0 delay=3us for=20us",
	} {
		t.Run(fault, func(t *testing.T) {
			const end = 3 * units.Millisecond
			injected := smallClock(t)
			injected.tickUntil(t, func() bool { return injected.fabrics.now >= 10*units.Microsecond })
			trafficAt := injected.enter(t, addedWords).At
			injected.tickUntil(t, func() bool { return injected.fabrics.now >= 25*units.Microsecond })
			faultAt := injected.enter(t, fault).At
			traffic := "traffic=[" + ownTraffic + ", " + asEntry(addedWords, trafficAt) + "]"
			planned, spared := smallClock(t, traffic, "faults=["+asEntry(fault, faultAt)+"]"), smallClock(t, traffic)

			outcome := func(c *clock) (all []any) {
				c.tickUntil(t, func() bool { return !c.episodes.latest.open() })
				testkit.Must(t, c.step(t.Context(), end))
				for i, f := range c.fabrics.copies {
					for id := range f.state.Nodes {
						all = append(all, f.state.Nodes[id].Later())
					}
					record := c.episodes.latest.recorders[i].Record()
					if all = append(all, record.Endings); record.Invalid != "" {
						t.Error(record.Invalid)
					}
				}
				return all
			}
			got := outcome(injected)
			if !reflect.DeepEqual(got, outcome(planned)) {
				t.Error("the counters or the flows differ from those of the lab file")
			}
			if reflect.DeepEqual(got, outcome(spared)) {
				t.Error("the fault did nothing")
			}
		})
	}
}

func TestALoopRestartsBeforeItHoldsMuchAndKeepsLastingFaults(t *testing.T) {
	c := smallClock(t, "traffic=[{pattern: flow, from: h0, to: h3, size: 8KB}]",
		"faults=[{kind: link-down, link: leaf0-spine0}, {kind: loss, link: leaf0-spine0, rate: 1%, for: 1us}]")
	c.Loop = true
	c.tickUntil(t, func() bool { return c.entries == restartEntries })
	s := c.status()
	if got := s.Schemes[0].Nodes[3].NIC.GoodputBytes; got != (restartEntries-1)*8000 || len(s.Faults) != restartEntries+1 {
		t.Errorf("as play %d begins, h3 has %d bytes and the lab %d faults", restartEntries, got, len(s.Faults))
	}
	if len(c.faults.given) != 2 || s.Episode != restartEntries {
		t.Errorf("in episode %d the devices hold %d faults", s.Episode, len(c.faults.given))
	}
	before := c.finish(t)[0]
	c.tickUntil(t, func() bool { return c.restarts == 1 })
	if after := c.finish(t)[0]; *after.JobTimeNs != *before.JobTimeNs || after.Seed <= before.Seed {
		t.Errorf("over the restart the job time went from %v to %v, with seed %d", *before.JobTimeNs, *after.JobTimeNs, after.Seed)
	}
	s = c.status()
	got := s.Schemes[0].Nodes[3].NIC.GoodputBytes
	if c.entries != 2 || got != 8000 || len(s.Faults) != 2 || s.Faults[0].Until != units.Never {
		t.Errorf("after the restart: %d entries, %d bytes, faults %v", c.entries, got, s.Faults)
	}
}

func TestLabTimeStartsAgainAtItsLimit(t *testing.T) {
	c := smallClock(t)
	c.tickUntil(t, c.quiet)
	testkit.Must(t, c.step(t.Context(), c.longestRun()/2-units.Second))
	_, err := c.inject(t.Context(), &Entry{Words: strings.Fields(addedWords + " at=200s")})
	if err == nil || !strings.Contains(err.Error(), "past its limit of 240s") {
		t.Errorf("an entry after the limit gave %v", err)
	}
	c.enter(t, "kind=black-hole link=h0-leaf0")
	testkit.Must(t, c.step(t.Context(), units.MaxTime))
	testkit.Must(t, c.tick(t.Context()))
	if c.restarts != 1 || c.fabrics.labTime() > units.Millisecond {
		t.Fatalf("%d restarts, at %v", c.restarts, c.fabrics.labTime())
	}
	c.enter(t, "pattern=flow from=h0 to=h1 size=1KB")
	for _, s := range c.finish(t) {
		if s.FlowsFailed != 1 || s.DropsByReason[device.DropBlackHole.String()] == 0 {
			t.Errorf("%s has forgotten the black hole", s.Scheme)
		}
	}
}

func TestAPauseIsNotMadeUpFor(t *testing.T) {
	p := pacer{slowdown: 5000, changed: make(chan struct{})}
	p.setPaused(true)
	if p.timer() != nil {
		t.Error("a paused lab has a timer running")
	}
	p.due = time.Now().Add(-time.Hour)
	resumed := time.Now()
	p.setPaused(false)
	p.take(units.Second)
	if wait := p.due.Sub(resumed); wait < 5000*time.Second {
		t.Errorf("a second of lab time after resuming is due in %v", wait)
	}
}
