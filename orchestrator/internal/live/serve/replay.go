package serve

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"math"
	"path/filepath"
	"time"

	client "github.com/prometheus/client_golang/prometheus"

	"gselab/orchestrator/internal/engine"
	"gselab/orchestrator/internal/live/prometheus"
	"gselab/orchestrator/internal/live/telemetry"
	"gselab/orchestrator/internal/run/results"
	"gselab/switchd/device"
	"gselab/switchd/metrics"
	"gselab/switchd/node"
	"gselab/switchd/units"
)

// spacing is the longest time between two samples on the axis. Grafana's
// shortest window for a rate is 4 s, and must hold two.
const spacing = 2 * time.Second

// Run is a finished run.
type Run struct {
	Dir string
	// Lab is the value of its label lab.
	Lab string

	folder    *results.Folder
	histories []*results.History
	// longestGap is the lab time that becomes spacing.
	longestGap, end units.Time
}

// Read reads result folders. A lab whose name is taken gets a number after it.
func Read(dirs []string) ([]*Run, error) {
	var runs []*Run
	taken := map[string]bool{}
	for _, dir := range dirs {
		r, err := read(dir)
		if err != nil {
			return nil, err
		}
		for name, n := r.Lab, 2; taken[r.Lab]; n++ {
			r.Lab = fmt.Sprintf("%s (%d)", name, n)
		}
		taken[r.Lab] = true
		runs = append(runs, r)
	}
	return runs, nil
}

func read(dir string) (*Run, error) {
	folder, err := results.Read(dir)
	if err != nil {
		return nil, fmt.Errorf("%w; give a folder that `gselab run` wrote", err)
	}
	r := &Run{Dir: dir, Lab: folder.Run.Lab, folder: folder}
	if folder.Run.Approximate {
		r.Lab += " (approximate)" // every dashboard and every series shows the label
	}
	for _, scheme := range folder.Run.Schemes {
		history, err := results.ReadHistory(filepath.Join(dir, scheme), &folder.Fabric)
		if errors.Is(err, fs.ErrNotExist) {
			return nil, fmt.Errorf("%s has no %s; run its %s again", filepath.Join(dir, scheme), results.HistoryFile, results.LabFile)
		} else if err != nil {
			return nil, err
		}
		var before units.Time
		for _, end := range history.Ends {
			r.longestGap, r.end, before = max(r.longestGap, end-before), max(r.end, end), end
		}
		r.histories = append(r.histories, history)
	}
	if r.end == 0 {
		return nil, fmt.Errorf("%s ended before its first step; run its %s again", dir, results.LabFile)
	}
	return r, nil
}

// PerSecond returns the lab time that a second on the time axis stands for.
func (r *Run) PerSecond() units.Time { return r.longestGap / units.Time(spacing/time.Second) }

// stretch returns where a lab time lies on the axis.
func (r *Run) stretch(t units.Time) time.Duration {
	return time.Duration(float64(t) / float64(r.longestGap) * float64(spacing)).Round(time.Millisecond)
}

// load replays each scheme through the collectors of a live lab, with lab time zero at origin.
func (r *Run) load(ctx context.Context, server *prometheus.Server, origin time.Time) error {
	for i, history := range r.histories {
		name := r.folder.Run.Schemes[i]
		specs, statuses := r.nodes(history)
		fabric, run, faults := metrics.New(r.Lab, name, specs), telemetry.NewRun(r.Lab, name), r.faults()
		run.Approximate = r.folder.Run.Approximate
		registry := client.NewRegistry()
		registry.MustRegister(fabric, run)
		if !r.folder.Schemes[i].Summary.Valid {
			run.Invalidate()
		}
		var batch prometheus.Batch
		last := origin.Add(-time.Millisecond)
		// The first sample has every counter at zero.
		for reading, now := range append([]units.Time{0}, history.Ends...) {
			if reading > 0 {
				for id := range statuses {
					statuses[id].Counters = history.Readings[reading-1][id]
				}
			}
			at := origin.Add(max(r.stretch(now), last.Sub(origin)+time.Millisecond))
			fabric.Publish(at, now, statuses)
			run.Publish(now, faults)
			families, err := registry.Gather()
			if err = errors.Join(ctx.Err(), err); err != nil {
				return err
			}
			batch.Add(at, families)
			last = at
		}
		// The final values last long enough for a chart's next point.
		if err := server.Load(ctx, &batch, last.Add(spacing)); err != nil {
			return err
		}
	}
	return nil
}

// nodes returns as much of the nodes as their labels need, and their statuses at lab time zero.
func (r *Run) nodes(history *results.History) ([]node.Spec, []node.Status) {
	described := r.folder.Fabric.Nodes
	ids := map[string]uint32{}
	for id, n := range described {
		ids[n.Name] = uint32(id)
	}
	specs, statuses := make([]node.Spec, len(described)), make([]node.Status, len(described))
	for id, n := range described {
		spec := &specs[id]
		spec.Name, spec.Role = n.Name, device.Switch
		if n.Tier == 0 {
			spec.Role = device.Host
		}
		for _, peer := range history.Peers[id] {
			spec.Ports = append(spec.Ports, device.Port{Peer: ids[peer]})
		}
		statuses[id].Ports = make([]device.PortCounters, len(spec.Ports))
	}
	return specs, statuses
}

func (r *Run) faults() []engine.Fault {
	labTime := func(ns float64) units.Time { return units.Time(math.Round(ns * float64(units.Nanosecond))) }
	var faults []engine.Fault
	for _, f := range r.folder.Run.Faults {
		fault := engine.Fault{Kind: f.Kind, Target: f.Target, At: labTime(f.AtNs), Until: units.Never}
		if f.UntilNs != nil {
			fault.Until = labTime(*f.UntilNs)
		}
		faults = append(faults, fault)
	}
	return faults
}
