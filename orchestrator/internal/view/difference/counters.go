package difference

import (
	"math"
	"slices"

	"github.com/dustin/go-humanize"

	"gselab/orchestrator/internal/run/results"
	"gselab/orchestrator/internal/view/report"
	"gselab/switchd/config/spelling"
)

// Fabric has the counters of one scheme that moved. Fewer marks or pauses need not be better, so only the job time has a Verdict.
type Fabric struct {
	Scheme   Scheme
	Counters []Counter
}

// Counter is a figure of a whole run.
type Counter struct {
	Label string
	Figure
}

// Expectation is one that turned. Before and After are such as "passed".
type Expectation struct {
	Text, Before, After, Detail string
}

var counters = []struct {
	label, unit string
	of          func(*results.Summary) int64
}{
	{"Deepest port queue", "B", func(s *results.Summary) int64 { return s.PeakQueueBytes }},
	{"Fullest switch buffer", "B", func(s *results.Summary) int64 { return s.PeakBufferBytes }},
	{"Pause frames", "", func(s *results.Summary) int64 { return s.PauseFrames }},
	{"Pauses between switches", "", func(s *results.Summary) int64 { return s.FabricPauseFrames }},
	{"ECN marks", "", func(s *results.Summary) int64 { return s.ECNMarks }},
	{"CNPs", "", func(s *results.Summary) int64 { return s.CNPs }},
	{"Frames dropped", "", func(s *results.Summary) int64 { return s.Drops }},
	{"Packets trimmed", "", func(s *results.Summary) int64 { return s.Trims }},
	{"Trims at the last hop", "", (*results.Summary).LastHopTrims},
	{"Packets out of order", "", func(s *results.Summary) int64 { return s.OutOfOrderPackets }},
	{"NAKs", "", func(s *results.Summary) int64 { return s.NAKs }},
	{"ACK timeouts", "", func(s *results.Summary) int64 { return s.AckTimeouts }},
	{"Packets retransmitted", "", func(s *results.Summary) int64 { return s.RetransmittedPackets }},
}

func (c *Comparison) addFabrics() {
	var quiet []string
	for place, scheme := range c.runs.schemes {
		was, now := c.runs.run(scheme, first), c.runs.run(scheme, second)
		if was == nil || now == nil {
			continue
		}
		if moved := movedCounters(&was.Summary, &now.Summary); moved != nil {
			c.Fabrics = append(c.Fabrics, Fabric{schemeAt(place, scheme), moved})
		} else {
			quiet = append(quiet, scheme.String())
		}
	}
	if quiet != nil {
		c.FabricsNote = "Queues, pauses, marks and losses are the same on " + spelling.And(quiet) + "."
	}
}

func movedCounters(was, now *results.Summary) (moved []Counter) {
	if was.JobTimeNs != nil && now.JobTimeNs != nil && *was.JobTimeNs != *now.JobTimeNs {
		judge := was.Valid && now.Valid && offeredBytes(was) == offeredBytes(now)
		moved = append(moved, Counter{"Job time, all traffic", compareFigures(*was.JobTimeNs, *now.JobTimeNs, "ns", judge)})
	}
	for _, counter := range counters {
		before, after := counter.of(was), counter.of(now)
		if before == after {
			continue
		}
		text := humanize.Comma
		if counter.unit != "" {
			text = func(n int64) string { return report.Quantity(float64(n), counter.unit) }
		}
		more := float64(after - before)
		moved = append(moved, Counter{counter.label, Figure{
			Before: text(before), After: text(after), Change: sign(more) + text(int64(math.Abs(more))),
		}})
	}
	return moved
}

func offeredBytes(s *results.Summary) (all int64) {
	for _, group := range s.Groups {
		all += group.OfferedBytes
	}
	return all
}

// addExpectations lists those that turned, and new ones that fail. A run that is under way cannot be judged yet.
func (c *Comparison) addExpectations() {
	was, now := &c.runs.folders[first], &c.runs.folders[second]
	if slices.ContainsFunc(slices.Concat(was.Schemes, now.Schemes), isUnderWay) {
		return
	}
	outcomes := map[string]string{}
	for _, v := range was.Run.Verdicts {
		outcomes[v.Expectation] = v.Outcome
	}
	for _, v := range now.Run.Verdicts {
		before := outcomes[v.Expectation]
		if before != v.Outcome && (before == results.Failed || v.Outcome == results.Failed) {
			c.Expectations = append(c.Expectations, Expectation{v.Expectation, before, v.Outcome, v.Detail})
		}
	}
}
