// Package telemetry has the metrics that only the orchestrator knows: the
// faults of a run, and whether it is valid. Those of the nodes are in switchd/metrics.
package telemetry

import (
	"slices"
	"strings"
	"sync"

	"github.com/prometheus/client_golang/prometheus"

	"gselab/orchestrator/internal/engine"
	"gselab/switchd/units"
)

var (
	faultLabels = []string{"lab", "scheme", "kind", "target"}
	inForce     = prometheus.NewDesc("gselab_faults_in_force", "Faults in force at the end of the latest step.", faultLabels, nil)
	started     = prometheus.NewDesc("gselab_faults_started_total", "Faults that have begun, however short.", faultLabels, nil)
	valid       = prometheus.NewDesc("gselab_run_valid", "1 until the engine fails to keep lab time, then 0.", faultLabels[:2], nil)
	approximate = prometheus.NewDesc("gselab_run_approximate", "1 for a run that was fast-forwarded. Others lack it.", faultLabels[:2], nil)
)

// Run is a prometheus.Collector for one scheme of a lab, safe for concurrent use.
type Run struct {
	lab, scheme string
	// Approximate is set, before the first Collect, if the run was fast-forwarded.
	Approximate bool

	mutex   sync.Mutex
	now     units.Time
	faults  []engine.Fault
	invalid bool
}

// NewRun returns the collector of a run that is valid so far.
func NewRun(lab, scheme string) *Run { return &Run{lab: asLabel(lab), scheme: asLabel(scheme)} }

func asLabel(text string) string { return strings.ToValidUTF8(text, "\uFFFD") }

// Publish sets the lab time, and all the run's faults: past, present and planned.
func (r *Run) Publish(now units.Time, faults []engine.Fault) {
	r.mutex.Lock()
	defer r.mutex.Unlock()
	r.now, r.faults = now, slices.Clone(faults)
}

// Invalidate says that the engine has failed.
func (r *Run) Invalidate() {
	r.mutex.Lock()
	defer r.mutex.Unlock()
	r.invalid = true
}

// Describe sends nothing, so that several runs can share a registry.
func (r *Run) Describe(chan<- *prometheus.Desc) {}

// Collect implements prometheus.Collector.
func (r *Run) Collect(out chan<- prometheus.Metric) {
	r.mutex.Lock()
	now, faults, invalid := r.now, r.faults, r.invalid
	r.mutex.Unlock()

	type place struct{ kind, target string }
	type tally struct{ started, inForce float64 }
	tallies := map[place]tally{}
	for _, f := range faults {
		at := place{f.Kind, asLabel(f.Target)}
		t := tallies[at]
		// A step handles the events before its end, and not those at it.
		if f.At < now {
			t.started++
			if now <= f.Until {
				t.inForce++
			}
		}
		tallies[at] = t
	}
	for at, t := range tallies {
		out <- prometheus.MustNewConstMetric(inForce, prometheus.GaugeValue, t.inForce, r.lab, r.scheme, at.kind, at.target)
		out <- prometheus.MustNewConstMetric(started, prometheus.CounterValue, t.started, r.lab, r.scheme, at.kind, at.target)
	}
	validity := 1.0
	if invalid {
		validity = 0
	}
	out <- prometheus.MustNewConstMetric(valid, prometheus.GaugeValue, validity, r.lab, r.scheme)
	if r.Approximate {
		out <- prometheus.MustNewConstMetric(approximate, prometheus.GaugeValue, 1, r.lab, r.scheme)
	}
}
