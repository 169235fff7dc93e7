package run

import (
	"math"

	"gselab/orchestrator/internal/engine"
	"gselab/orchestrator/internal/run/results"
	"gselab/switchd/device"
	"gselab/switchd/node"
	"gselab/switchd/units"
)

// A step reads every port, so a large fabric gets fewer and longer ones.
const (
	mostSamples, fewestSamples = 512, 32
	// portReadings bounds samples times ports.
	portReadings = 1 << 19
	// portCells bounds the same for the series that are kept of each port.
	portCells = 1 << 17

	firstInterval      = 5 * units.Microsecond
	largeFabricSamples = 64
	// realTimeInterval is about how often nodes that do not wait for it can be read.
	realTimeInterval = 50 * units.Millisecond
)

// The columns of the fabric's timeline.
const (
	goodput = iota
	pauses
	marks
	retransmissions
	drops
	trims
	peakQueue
	peakBuffer
	peakDGSQ
	fabricColumns
)

// sampler builds the time series, and sets the length of the steps.
type sampler struct {
	plan   *engine.Plan
	fabric timeline
	// ports has three blocks of a column per port: bytes sent, time paused and peak queue.
	ports timeline
	// totals are the fabric's counts at the last sample, by column.
	totals [peakQueue]int64
	// tracks is indexed by node and port.
	tracks [][]track
	// history is nil if no files are written.
	history *counterHistory
}

// A track is a port's place in each block, and its counts at the last sample.
type track struct {
	column int
	sent   units.Bytes
	paused units.Time
}

func newSampler(plan *engine.Plan) *sampler {
	ports := 2 * len(plan.Links)
	within := func(budget, fewest int) int {
		samples := mostSamples
		for samples > fewest && samples*ports > budget {
			samples /= 2
		}
		return samples
	}
	samples, interval := within(portReadings, fewestSamples), firstInterval
	if samples <= largeFabricSamples {
		interval *= 2
	}
	if plan.RealTime != nil {
		interval = realTimeInterval
	}
	s := &sampler{
		plan:   plan,
		fabric: timeline{interval: interval, limit: samples, sums: peakQueue, columns: fabricColumns},
		ports:  timeline{interval: interval, limit: within(portCells, 4), sums: 2 * ports, columns: 3 * ports},
		tracks: make([][]track, len(plan.Nodes)),
	}
	for id := range plan.Nodes {
		s.tracks[id] = make([]track, len(plan.Nodes[id].Ports))
	}
	for i, link := range plan.Links {
		s.tracks[link.A.Node][link.A.Port].column, s.tracks[link.B.Node][link.B.Port].column = 2*i, 2*i+1
	}
	return s
}

// next returns the end of the next step.
func (s *sampler) next() units.Time { return s.fabric.next() }

// sample records the step that ended now.
func (s *sampler) sample(now units.Time, nodes []node.Status) {
	if s.history != nil {
		s.history.sample(now, nodes)
	}
	row := s.fabric.extend(now)
	sent, paused, queued := blocks(s.ports.extend(now))
	var totals [peakQueue]int64
	for id := range nodes {
		c := &nodes[id].Counters
		totals[goodput] += int64(c.NIC.GoodputBytes)
		totals[retransmissions] += c.NIC.RetransmittedPackets
		totals[drops] += totalDrops(c)
		totals[trims] += results.TrimsOf(c)

		var deepest int64
		for port := range s.tracks[id] {
			was, is := &s.tracks[id][port], &c.Ports[port]
			totals[pauses] += is.TxPauseFrames
			totals[marks] += is.ECNMarks
			sent[was.column] += int64(is.TxBytes - was.sent)
			paused[was.column] += int64(is.PausedTime - was.paused)
			was.sent, was.paused = is.TxBytes, is.PausedTime
			queued[was.column] = max(queued[was.column], int64(is.RecentPeakQueueBytes))
			deepest = max(deepest, int64(is.RecentPeakQueueBytes))
		}
		if s.plan.Nodes[id].Role == device.Switch {
			row[peakQueue] = max(row[peakQueue], deepest)
			row[peakDGSQ] = max(row[peakDGSQ], int64(c.GSE.RecentPeakDGSQBytes))
			row[peakBuffer] = max(row[peakBuffer], int64(c.RecentPeakBufferBytes))
		}
	}
	for column, total := range totals {
		row[column] += total - s.totals[column]
	}
	s.totals = totals
}

func blocks(row []int64) (sent, paused, queued []int64) {
	n := len(row) / 3
	return row[:n], row[n : 2*n], row[2*n:]
}

func (s *sampler) series() results.Series {
	f := &s.fabric
	series := results.Series{
		EndNs:        f.endsNs(),
		GoodputBytes: f.column(goodput), PauseFrames: f.column(pauses), ECNMarks: f.column(marks),
		RetransmittedPackets: f.column(retransmissions), Drops: f.column(drops),
		PeakQueueBytes: f.column(peakQueue), PeakBufferBytes: f.column(peakBuffer), PeakDGSQBytes: f.column(peakDGSQ),
		Ports: s.portSeries(),
	}
	if s.totals[trims] > 0 {
		series.TrimmedPackets = f.column(trims)
	}
	return series
}

func (s *sampler) goodput() *results.Goodput {
	return &results.Goodput{EndNs: s.fabric.endsNs(), GoodputBytes: s.fabric.column(goodput)}
}

func (s *sampler) portSeries() results.PortSeries {
	n := len(s.ports.rows)
	series := results.PortSeries{
		EndNs:       s.ports.endsNs(),
		LoadPercent: make([][]int16, n), PausedPercent: make([][]int16, n), PeakQueueBytes: make([][]int64, n),
	}
	for i, row := range s.ports.rows {
		// A frame counts in the sample in which it starts, so the share can
		// pass 100% by a part of one frame.
		length := float64(s.ports.length(i))
		percent := func(t units.Time) int16 {
			return int16(math.Round(min(100, 100*float64(t)/length)))
		}
		sent, paused, queued := blocks(row)
		load, stopped := make([]int16, len(sent)), make([]int16, len(sent))
		for id, tracks := range s.tracks {
			for port, t := range tracks {
				if bytes := sent[t.column]; bytes != 0 {
					load[t.column] = percent(s.plan.Nodes[id].Ports[port].Rate.TimeFor(units.Bytes(bytes)))
				}
				if time := paused[t.column]; time != 0 {
					stopped[t.column] = percent(units.Time(time))
				}
			}
		}
		series.LoadPercent[i], series.PausedPercent[i], series.PeakQueueBytes[i] = load, stopped, queued
	}
	return series
}

func totalDrops(c *device.Counters) (total int64) {
	for _, drops := range c.Drops {
		total += drops
	}
	return total
}
