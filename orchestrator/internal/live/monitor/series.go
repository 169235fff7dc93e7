package monitor

import (
	"fmt"
	"time"

	"gselab/orchestrator/internal/engine/memory"
	"gselab/orchestrator/internal/live"
	"gselab/switchd/config/spelling"
	"gselab/switchd/units"
)

const (
	// The series of a node and of a port, with the built-in mechanisms.
	perNode, perPort = 160, 42
	// seriesPerSecond leaves a scrape about twice the time that it takes on a busy machine.
	seriesPerSecond = 50_000
	// What a series takes while the page is made, and in Prometheus. Neither may take more than a share of the memory.
	perSeriesServed, perSeriesStored = 1 * units.KiB, 4 * units.KiB
	memoryShare                      = 4
)

// series is about how many a lab exports. A virtual lab can have far more than any lab in containers.
type series int

func seriesOf(lab *live.Record) series {
	return series(len(lab.Schemes) * (perNode*len(lab.Nodes) + perPort*2*len(lab.Links)))
}

func (s series) String() string { return "about " + spelling.Count(int(s+500)/1000*1000, "metric") }

// interval is the time between scrapes.
func (s series) interval() time.Duration { return time.Duration(1+s/seriesPerSecond) * time.Second }

// checkMemory refuses a server that would leave the lab itself too little.
func (s series) checkMemory(perSeries units.Bytes) error {
	available, _ := memory.Available() // loading the lab has reported any error
	if need := units.Bytes(s) * perSeries; need > available/memoryShare {
		return fmt.Errorf("not started, as %v would take %s of the %s of memory; name fewer schemes, or make the lab smaller",
			s, memory.Text(need), memory.Text(available))
	}
	return nil
}
