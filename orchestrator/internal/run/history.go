package run

import (
	"slices"

	"gselab/orchestrator/internal/engine"
	"gselab/orchestrator/internal/run/results"
	"gselab/switchd/device"
	"gselab/switchd/node"
	"gselab/switchd/units"
)

const (
	// historyCells bounds readings times ports, down to fewestReadings.
	historyCells   = 1 << 14
	fewestReadings = 4
)

// counterHistory keeps all counters at a bounded number of times. When it is full,
// it keeps every second reading and doubles their distance.
type counterHistory struct {
	// peaks has a row for each reading, as results.Reading.Peaks.
	peaks timeline
	// closed are the readings before the open one, and spare those whose memory can be used again.
	closed, spare []results.Reading
}

// newCounterHistory takes the sampler's first interval, so that its readings fall on the ends of steps.
func newCounterHistory(plan *engine.Plan, steps *timeline) *counterHistory {
	limit := min(results.MostReadings, steps.limit)
	for limit > fewestReadings && limit*2*len(plan.Links) > historyCells {
		limit /= 2
	}
	h := &counterHistory{peaks: timeline{interval: steps.interval, limit: limit}}
	for id := range plan.Nodes {
		h.peaks.columns += results.PeakCount(len(plan.Nodes[id].Ports))
	}
	return h
}

// sample records the step that ended now. Only one that closes a reading reads all counters.
func (h *counterHistory) sample(now units.Time, nodes []node.Status) {
	interval := h.peaks.interval
	peaks := h.peaks.extend(now)
	if h.peaks.interval > interval {
		h.halve()
	}
	for id := range nodes {
		peaks = results.RaisePeaks(peaks, &nodes[id].Counters)
	}
	if now%h.peaks.interval == 0 {
		reading := h.blank()
		for id := range nodes {
			reading.Add(&nodes[id].Counters)
		}
		h.closed = append(h.closed[:len(h.peaks.rows)-1], reading)
	}
}

func (h *counterHistory) halve() {
	half := len(h.closed) / 2
	for i := range half {
		h.spare = append(h.spare, h.closed[2*i])
		h.closed[i] = h.closed[2*i+1]
	}
	h.closed = h.closed[:half]
}

func (h *counterHistory) blank() (reading results.Reading) {
	if last := len(h.spare) - 1; last >= 0 {
		reading, h.spare = h.spare[last], h.spare[:last]
	}
	if last := len(h.closed) - 1; last >= 0 {
		reading.Clear(&h.closed[last])
	}
	return reading
}

// readings returns all so far, given the counters of the last sample.
func (h *counterHistory) readings(latest []device.Counters) []results.Reading {
	all := slices.Clone(h.closed)
	if len(all) < len(h.peaks.rows) {
		open := h.blank()
		for id := range latest {
			open.Add(&latest[id])
		}
		all = append(all, open)
	}
	for i := range all {
		all[i].End, all[i].Peaks = h.peaks.endOf(i), h.peaks.rows[i]
	}
	return all
}
