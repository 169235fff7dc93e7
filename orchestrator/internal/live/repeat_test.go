package live

import (
	"fmt"
	"os"
	"path/filepath"
	"reflect"
	"slices"
	"strconv"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"gselab/orchestrator/internal/engine"
	"gselab/orchestrator/internal/engine/virtual"
	"gselab/orchestrator/internal/run"
	"gselab/orchestrator/internal/run/results"
	"gselab/orchestrator/internal/spec/lab"
	"gselab/orchestrator/internal/tools/testkit"
	"gselab/switchd/node"
	"gselab/switchd/units"
)

var (
	anyLab = []string{
		"schemes=[gse, roce]", "schemes=[roce-spray, gse-e2e]", "schemes=[roce-pfc]", "topology.gsos=true", "topology.link.rate=400Gbps",
		"schemes=[uet-both, hpcc]", "schemes=[uet, roce-weighted]",
		"topology.link.delay=7us", "switch.keepalive=5us", "traffic=[{pattern: poisson, sizes: websearch, load: 40%, for: 200us}]",
		"faults=[{kind: loss, link: random-uplink, rate: 2%, at: 1us-9us}, {kind: link-down, link: leaf0-spine1, for: 40us}]",
		withServers, withServers + "; " + inOrder, inOrder,
	}
	anyTraffic = []string{
		"pattern=flow from=h0 to=h3 size=300KB", "pattern=permutation size=100KB", "pattern=incast from=h1-h3 to=h0 size=60KB repeat=2",
		"pattern=poisson sizes=sizes.txt load=30% for=30us", "pattern=allreduce size=200KB iterations=2 compute=5us",
		"name=own pattern=alltoall size=80KB", "pattern=pingpong from=h1 to=h2 size=4KB repeat=3 operation=read",
		"pattern=file file=flows.csv", trainingWords, "pattern=allreduce size=200KB library=nccl compute=5us rate=60Gbps",
		"pattern=alltoall size=80KB library=nccl flow_rows=1",
	}
	anyFault = []string{
		"link-down link=random", "link-down link=leaf0-spine0 from=random", "flap link=leaf0-spine0 period=25us", "node-down node=random",
		"node-freeze node=random", "black-hole link=leaf0-spine0", "loss link=h0-leaf0 rate=10%", "loss link=h0-leaf0 rate=30% burst=1us",
		"corruption link=h0-leaf0 rate=5%", "drop-nth link=h0-leaf0 frame=data nth=9", "delay link=leaf0-spine0 delay=20us jitter=2us",
		"slow-link link=random rate=10%", "bit-errors link=random ber=2e-4", "buffer-shrink node=leaf0 by=99%", "pause-storm node=h0",
		"slow-receiver node=h0 rate=20%",
	}
	anySetting = []string{
		"switch.keepalive=2us", "uet.spray=reps",
		"ecn.kmin=5KB", "switch.buffer=1MiB", "nic.payload=1024", "switch.detection_delay=3us", "schemes.0.nic.ack_timeout=60us",
	}
)

func TestAnyEpisodeIsTheRunOfItsLabFile(t *testing.T) {
	dir := t.TempDir()
	testkit.Must(t, os.WriteFile(filepath.Join(dir, "sizes.txt"), []byte("0 0\n20000 50\n60000 100\n"), 0o666))
	testkit.Must(t, os.WriteFile(filepath.Join(dir, "flows.csv"),
		[]byte("src,dst,size_bytes,start_ns\nh0,h2,50000,0\nh3,h1,70000,2500\n"), 0o666))
	rapid.Check(t, func(r *rapid.T) {
		c := smallClock(t, strings.Split("stop=600us; nic.retry_limit=2; "+rapid.SampledFrom(anyLab).Draw(r, "lab"), "; ")...)
		c.Loop = rapid.Bool().Draw(r, "loop")
		for range rapid.IntRange(1, 16).Draw(r, "actions") {
			if err := c.actAtRandom(t, r, dir); err != nil {
				r.Fatal(err)
			}
		}
		c.finish(t)
		for _, e := range []*episode{c.episodes.finished, c.episodes.kept, c.episodes.chosen} {
			if e != nil && !e.recorders[0].Record().Partial {
				if difference := differenceFromRun(t, e); difference != "" {
					r.Fatalf("episode %d: %s\n%s", e.number, difference, lastLines(e.lab().ResolvedYAML()))
				}
			}
		}
	})
}

func lastLines(text []byte) string { return string(text[strings.Index(string(text), "\ntraffic:"):]) }

func (c *clock) actAtRandom(t *testing.T, r *rapid.T, dir string) (err error) {
	optional := func(key string) string {
		if !rapid.Bool().Draw(r, "with "+key) {
			return ""
		}
		return fmt.Sprintf(" %s=%dns", key, rapid.IntRange(1, 80_000).Draw(r, key))
	}
	// An action is listed as often as it should come.
	switch rapid.SampledFrom(strings.Fields("fault step end traffic fault step end traffic finish set resume clear")).Draw(r, "action") {
	case "traffic":
		words := rapid.SampledFrom(anyTraffic).Draw(r, "traffic") + optional("at")
		_, err = c.inject(t.Context(), &Entry{Words: strings.Fields(words), Dir: dir})
	case "fault":
		words := "kind=" + rapid.SampledFrom(anyFault).Draw(r, "fault") + optional("at") + optional("for")
		_, err = c.inject(t.Context(), &Entry{Fault: true, Words: strings.Fields(words)})
	case "end":
		if active := c.status().Active; len(active) > 0 {
			_, err = c.endFault(t.Context(), active[rapid.IntRange(0, len(active)-1).Draw(r, "ended")].ID)
		}
	case "step":
		c.pass(t, units.Time(rapid.IntRange(1, 40).Draw(r, "step"))*997_001)
	case "resume":
		c.pacer.setPaused(false)
		for range rapid.IntRange(1, 8).Draw(r, "ticks") {
			testkit.Must(t, c.tick(t.Context()))
		}
	case "finish":
		c.finish(t)
	case "set":
		_, err = c.set(t.Context(), []string{rapid.SampledFrom(anySetting).Draw(r, "setting")})
	case "clear":
		err = c.restart(t.Context(), nil, "its faults were cleared")
	}
	return err
}

// differenceFromRun writes an episode that has ended, and runs its lab file.
func differenceFromRun(t *testing.T, e *episode) string {
	<-e.measured
	dir := t.TempDir()
	defer func() { testkit.Must(t, os.RemoveAll(dir)) }()
	testkit.Must(t, e.write(dir, "test", ""))
	l, err := lab.Load(filepath.Join(dir, results.LabFile), lab.Overrides{})
	if err != nil {
		return err.Error()
	}
	for i, shown := range e.summaries() {
		plan, err := l.Plan(shown.Scheme)
		testkit.Must(t, err)
		again := filepath.Join(dir, ".again")
		var charted results.Series
		keep := func(s *results.Scheme) { charted = s.Series }
		ran, err := run.Plan(t.Context(), virtual.Engine{}, plan, run.Options{EngineName: engine.Virtual, Dir: again, Keep: keep})
		testkit.Must(t, err)
		files := []string{results.FlowsFile, results.FailuresFile, results.FaultsFile}
		if len(plan.Faults) == 0 { // with faults a run takes other steps, and may end a little sooner
			files[2] = results.SummaryFile
		}
		if len(plan.Programs) > 0 {
			files = append(files, results.CollectivesFile)
		}
		for _, name := range files {
			was, _ := os.ReadFile(filepath.Join(dir, shown.Scheme, name))
			is, err := os.ReadFile(filepath.Join(again, name))
			if testkit.Must(t, err); string(was) != string(is) {
				return fmt.Sprintf("%s of %s: %s", name, shown.Scheme, firstOtherLine(string(was), string(is)))
			}
		}
		if !shown.Valid || !reflect.DeepEqual(shown.Groups, ran.Groups) {
			return fmt.Sprintf("%s is invalid (%s), or its groups differ", shown.Scheme, shown.InvalidReason)
		}
		if goodput := e.recorders[i].Record().Series.GoodputBytes; ran.JobTimeNs != nil && !slices.Equal(goodput, charted.GoodputBytes) {
			return fmt.Sprintf("the goodput of %s was %v, and is %v", shown.Scheme, goodput, charted.GoodputBytes)
		}
		if node := firstOtherCounters(t, plan, e.recorders[i].Record()); node != "" {
			return fmt.Sprintf("the counters of %s differ in %s", node, shown.Scheme)
		}
	}
	return ""
}

func firstOtherLine(was, is string) string {
	a, b := strings.Split(was, "\n"), strings.Split(is, "\n")
	for len(a) > 1 && len(b) > 1 && a[0] == b[0] {
		a, b = a[1:], b[1:]
	}
	return fmt.Sprintf("the lab has %q, and the run %q", a[0], b[0])
}

// firstOtherCounters runs a plan to the end of a record, in one step.
func firstOtherCounters(t *testing.T, plan *engine.Plan, record *results.Record) (nodeName string) {
	fabric, err := virtual.Engine{}.Start(t.Context(), plan)
	testkit.Must(t, err)
	state, err := fabric.Advance(t.Context(), record.End)
	testkit.Must(t, err)
	for id := range state.Nodes {
		if !reflect.DeepEqual(state.Nodes[id].Later(), (&node.Status{Counters: record.Counters[id]}).Later()) {
			return plan.Nodes[id].Name
		}
	}
	return ""
}

// These are too rare for the property to find.
func TestEpisodesWithUnusualFaultsAreTheRunsOfTheirLabFiles(t *testing.T) {
	for name, actions := range map[string]string{
		"a freeze that is ended":                 "kind=node-freeze node=h0; 30us; 1",
		"a freeze that is ended within another":  "kind=node-freeze node=h0 for=90us; 9us; kind=node-freeze node=h0 for=40us; 9us; 1",
		"a withdrawn fault before a random one":  "kind=black-hole link=h0-leaf0 at=90us; kind=loss link=h0-leaf0 rate=10%; 20us; 1",
		"a count of frames while another ends":   "kind=drop-nth link=h0-leaf0 frame=data nth=40; kind=pause-storm node=h3 at=1ms; 9us; 2",
		"an outage that meets delayed frames":    "kind=delay link=h0-leaf0 delay=30us; 20us; kind=link-down link=h0-leaf0 for=1us",
		"a withdrawn outage":                     "kind=link-down link=h0-leaf0 at=20us; 1",
		"traffic after one scheme is done":       "kind=delay link=leaf0-spine0 delay=60us; one done; 23us; pattern=permutation size=50KB",
		"an outage that meets frames still late": "kind=delay link=h0-leaf0 delay=9us for=9us; 50us; kind=node-down node=leaf0 for=1us",
	} {
		c := smallClock(t, "traffic=[{pattern: flow, from: h0, to: h3, size: 1MB}]")
		for action := range strings.SplitSeq(actions, "; ") {
			if id, err := strconv.Atoi(action); err == nil {
				_, err = c.endFault(t.Context(), id)
				testkit.Must(t, err)
			} else if by, err := units.ParseTime(action); err == nil {
				c.pass(t, by)
			} else if action == "one done" {
				c.tickUntil(t, func() bool { return slices.ContainsFunc(c.episodes.latest.recorders, (*run.Recorder).Closed) })
			} else {
				c.enter(t, action)
			}
		}
		c.finish(t)
		if c.episodes.latest.number != 1 {
			t.Fatalf("%s: the episode ended too soon", name)
		}
		if difference := differenceFromRun(t, c.episodes.latest); difference != "" {
			t.Errorf("%s: %s", name, difference)
		}
	}
}

func TestAnEpisodeThatTheStopCutsShortIsTheRunOfItsLabFile(t *testing.T) {
	c := smallClock(t, "stop=20us", "traffic=[{pattern: permutation, size: 1MB}]")
	c.finish(t)
	if difference := differenceFromRun(t, c.episodes.latest); difference != "" {
		t.Error(difference)
	}
}

func TestAHostThatRestartedMayReceiveBytesAgain(t *testing.T) {
	c := smallClock(t, "traffic=[{pattern: flow, from: h2, to: h3, size: 4KB}]",
		"faults=[{kind: black-hole, link: h3-leaf1, from: h3, for: 20us}, {kind: node-down, node: h3, at: 10us, for: 10us}]")
	for _, s := range c.finish(t) {
		if !s.Valid || s.FlowsCompleted != 1 {
			t.Errorf("%s completed %d flows: %s", s.Scheme, s.FlowsCompleted, s.InvalidReason)
		}
	}
}
