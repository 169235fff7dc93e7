package metrics

import (
	"github.com/prometheus/client_golang/prometheus"

	"gselab/switchd/node"
)

// PublishLateness takes in that of a node on the wall clock, and keeps it.
func (c *Collector) PublishLateness(lateness *node.Lateness) {
	c.mutex.Lock()
	defer c.mutex.Unlock()
	c.lateness = lateness
}

func (s scope) emitLateness(l *node.Lateness) {
	cumulative := map[float64]uint64{}
	var events uint64
	for bucket, count := range l.Events[:len(l.Events)-1] {
		events += uint64(count)
		cumulative[l.Bound(bucket).Seconds()] = events
	}
	describe := func(name, help string) *prometheus.Desc { return prometheus.NewDesc(name, help, s.labels, nil) }
	s.out <- prometheus.MustNewConstHistogram(describe("gselab_lateness_seconds", "Histogram of how long after its time each event was handled."),
		uint64(l.Count()), l.Seconds, cumulative, s.values...)
	s.out <- prometheus.MustNewConstMetric(describe("gselab_worst_lateness_seconds", "The longest that an event has waited past its time."),
		prometheus.GaugeValue, l.Worst.Seconds(), s.values...)
	s.out <- prometheus.MustNewConstMetric(describe("gselab_overrun_frames_total", "Frames that the kernel dropped before they were read."),
		prometheus.CounterValue, float64(l.Overruns), s.values...)
}
