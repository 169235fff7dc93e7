package results

import (
	"errors"
	"fmt"
	"io/fs"
	"math"
	"slices"
	"strconv"
	"strings"

	"gselab/orchestrator/internal/engine"
	"gselab/orchestrator/internal/run/stored"
)

// PortTotals is what a report needs of a row of ports.csv.
type PortTotals struct{ PausedNs, PeakQueueBytes float64 }

// firstPortColumns are those that every ports.csv begins with, up to the last that is read back.
var firstPortColumns = []string{
	"node", "port", "peer", "link", "rate_bps", "tx_frames", "tx_bytes", "tx_data_packets", "rx_frames", "rx_bytes",
	"queue_bytes", "peak_queue_bytes", "tx_pause_frames", "rx_pause_frames", "paused_ns",
}

func (r *Record) portTotals() (all []PortTotals) {
	for _, link := range r.Plan.Links {
		for _, end := range [...]engine.End{link.A, link.B} {
			counters := &r.Counters[end.Node].Ports[end.Port]
			all = append(all, PortTotals{counters.PausedTime.Nanoseconds(), float64(counters.PeakQueueBytes)})
		}
	}
	return all
}

// readPorts returns nil if the file has been removed. Its rows may be in any order.
func (f *Fabric) readPorts(path string) ([]PortTotals, error) {
	type end struct{ link, node string }
	ports, all := make(map[end]int, 2*len(f.Links)), make([]PortTotals, 2*len(f.Links))
	for i, link := range f.Links {
		ports[end{link.Name, f.Nodes[link.A].Name}], ports[end{link.Name, f.Nodes[link.B].Name}] = 2*i, 2*i+1
	}
	err := stored.ReadCSV(path, firstPortColumns, func(cells []string) (err error) {
		cell := func(column string) string { return cells[slices.Index(firstPortColumns, column)] }
		number := func(column string) float64 {
			value, bad := strconv.ParseFloat(strings.TrimSpace(cell(column)), 64)
			if bad != nil || math.IsNaN(value) || value < 0 || value > math.MaxInt64 {
				err = fmt.Errorf("%s is %q, which is not a number from zero up", column, cell(column))
			}
			return value
		}
		port, known := ports[end{cellText(cell("link")), cellText(cell("node"))}]
		if !known {
			return fmt.Errorf("%s has no link %q at %q", FabricFile, cell("link"), cell("node"))
		}
		all[port] = PortTotals{number("paused_ns"), number("peak_queue_bytes")}
		return err
	})
	if errors.Is(err, fs.ErrNotExist) {
		return nil, nil
	}
	return all, err
}
