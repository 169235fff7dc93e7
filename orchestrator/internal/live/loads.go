package live

import (
	"math"

	"gselab/orchestrator/internal/engine"
	"gselab/switchd/device"
	"gselab/switchd/units"
)

// loadSpan is the least time over which loads are measured.
const loadSpan = 400 * units.Millisecond

// Loads is what a real-time fabric's ports have done of late, whoever's traffic that is. Link i has the ports 2i and 2i+1.
type Loads struct {
	LoadPercent   []int         `json:"load"`
	PausedPercent []int         `json:"paused"`
	QueueBytes    []units.Bytes `json:"queue"`
}

// loadMeter measures Loads. Its zero value is for new devices.
type loadMeter struct {
	latest Loads
	// counters are those of each port at a time of the devices'.
	counters []device.PortCounters
	at       units.Time
}

func (m *loadMeter) observe(now units.Time, plan *engine.Plan, state *engine.State) {
	if now-m.at < loadSpan {
		return
	}
	if m.counters == nil {
		m.counters = make([]device.PortCounters, 2*len(plan.Links))
	}
	percent := func(t units.Time) int { return int(math.Round(min(100, 100*float64(t)/float64(now-m.at)))) }
	var loads Loads
	for i, link := range plan.Links {
		for side, end := range []engine.End{link.A, link.B} {
			was, is := &m.counters[2*i+side], state.Nodes[end.Node].Ports[end.Port]
			sending := plan.Nodes[end.Node].Ports[end.Port].Rate.TimeFor(is.TxBytes - was.TxBytes)
			loads.LoadPercent = append(loads.LoadPercent, percent(sending))
			loads.PausedPercent = append(loads.PausedPercent, percent(is.PausedTime-was.PausedTime))
			loads.QueueBytes = append(loads.QueueBytes, is.RecentPeakQueueBytes)
			*was = is
		}
	}
	m.latest, m.at = loads, now
}
