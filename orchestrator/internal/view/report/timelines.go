package report

import (
	"slices"

	"gselab/dashboards"
	"gselab/orchestrator/internal/run/results"
	"gselab/switchd/config/spelling"
)

// maxSamples bounds the points of one curve over time.
const maxSamples = 2048

// measure is one chart over time.
type measure struct {
	title, help, unit string
	samples           func(*results.Series) []int64
	// perNs turns a count per nanosecond into the unit. It is zero for a level.
	// Counts are shown as rates because schemes may be sampled at different intervals.
	perNs float64
}

const (
	bitsPerSecond  = 8e9
	perMicrosecond = 1e3
)

var measures = []measure{
	{"Throughput", "Goodput of all hosts together: message bytes received, each counted once.", "b/s",
		func(s *results.Series) []int64 { return s.GoodputBytes }, bitsPerSecond},
	{"Deepest port queue", "The longest egress queue of any switch.", "B",
		func(s *results.Series) []int64 { return s.PeakQueueBytes }, 0},
	{"Fullest switch buffer", "Counts ingress queues too, which is where GSE holds traffic.", "B",
		func(s *results.Series) []int64 { return s.PeakBufferBytes }, 0},
	{"Pauses", "Pause frames to hosts and switches, XON included.", "frames/µs",
		func(s *results.Series) []int64 { return s.PauseFrames }, perMicrosecond},
	{"ECN marks", "Packets marked as having met congestion.", "packets/µs",
		func(s *results.Series) []int64 { return s.ECNMarks }, perMicrosecond},
	{"Drops", "Frames lost, for any reason.", "frames/µs",
		func(s *results.Series) []int64 { return s.Drops }, perMicrosecond},
	{trimsTitle, "Packets that a full queue cut to their headers, for their senders to send again.", "packets/µs",
		trimSamples, perMicrosecond},
	{"Retransmissions", "Packets that NICs sent again.", "packets/µs",
		func(s *results.Series) []int64 { return s.RetransmittedPackets }, perMicrosecond},
}

const trimsTitle = "Trims"

func trimSamples(s *results.Series) []int64 {
	if s.TrimmedPackets == nil {
		return make([]int64, len(s.EndNs))
	}
	return s.TrimmedPackets
}

// timelines leaves out the charts that none of the schemes can have.
func timelines(schemes []*results.Scheme) []dashboards.Timeline {
	draw := ownTimelines
	if slices.ContainsFunc(schemes, func(s *results.Scheme) bool { return s.Series.WithoutFaults != nil }) {
		draw = timelinesWithTwins
	}
	return slices.DeleteFunc(draw(schemes), func(t dashboards.Timeline) bool { return t.Title == trimsTitle && !anyCountsTrims(schemes) })
}

// timelinesWithTwins has the throughput of the runs without faults beside that of the runs themselves.
func timelinesWithTwins(schemes []*results.Scheme) []dashboards.Timeline {
	throughput := measures[0]
	twins := dashboards.Timeline{
		Title: "Throughput without faults", Help: "The same traffic and seed, had no fault struck.", Unit: throughput.unit,
		Skips: twinSkips(schemes),
	}
	for _, scheme := range schemes {
		series := new(results.Series)
		if twin := scheme.Series.WithoutFaults; twin != nil {
			series.EndNs, series.GoodputBytes = twin.EndNs, twin.GoodputBytes
		} else if len(scheme.Summary.Faults) == 0 {
			series = &scheme.Series
		}
		twins.Curves = append(twins.Curves, throughput.curve(series))
	}
	return slices.Insert(ownTimelines(schemes), 1, twins)
}

func ownTimelines(schemes []*results.Scheme) []dashboards.Timeline {
	var all []dashboards.Timeline
	for _, m := range measures {
		timeline := dashboards.Timeline{Title: m.title, Help: m.help, Unit: m.unit}
		for _, scheme := range schemes {
			timeline.Curves = append(timeline.Curves, m.curve(&scheme.Series))
		}
		all = append(all, timeline)
	}
	return all
}

// curve joins neighbouring samples if there are too many, keeping a level's
// peaks and a count's total.
func (m measure) curve(series *results.Series) dashboards.Curve {
	samples := m.samples(series)
	stride := (len(samples) + maxSamples - 1) / maxSamples
	var curve dashboards.Curve
	var start, total, peak float64
	for i, sample := range samples {
		total, peak = total+float64(sample), max(peak, float64(sample))
		end := series.EndNs[i]
		if closes := (i+1)%stride == 0 || i == len(samples)-1; !closes || end <= start {
			continue
		}
		value := peak
		if m.perNs != 0 {
			value = spelling.Significant(total/(end-start)*m.perNs, 6)
		}
		curve.X, curve.Y = append(curve.X, end), append(curve.Y, value)
		start, total, peak = end, 0, 0
	}
	return curve
}
