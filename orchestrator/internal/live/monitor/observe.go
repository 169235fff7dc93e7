package monitor

import (
	"context"
	"sync/atomic"
	"time"

	"github.com/prometheus/client_golang/prometheus"
	dto "github.com/prometheus/client_model/go"

	"gselab/orchestrator/internal/engine"
	"gselab/switchd/device"
	"gselab/switchd/metrics"
	"gselab/switchd/node"
	"gselab/switchd/units"
)

// metricsPerWake is how many metrics one goroutine makes before another must take them.
const metricsPerWake = 256

// observedEngine publishes each step of its latest fabric, as the daemons in containers do.
type observedEngine struct {
	engine.Engine
	latest atomic.Pointer[observedFabric]
}

func (e *observedEngine) Start(ctx context.Context, plan *engine.Plan) (engine.Fabric, error) {
	fabric, err := e.Engine.Start(ctx, plan)
	if err != nil {
		return nil, err
	}
	f := &observedFabric{Changeable: fabric.(engine.Changeable), plan: plan}
	if earlier := e.latest.Load(); earlier != nil && plan.Nodes[0].Past != nil {
		f.nodes = earlier.nodes // the histograms go on, as the counters do
	} else {
		f.nodes = metrics.New(plan.Lab, plan.Scheme, plan.Nodes)
	}
	// The lab may be paused before the first step.
	fresh := make([]node.Status, len(plan.Nodes))
	for id := range fresh {
		fresh[id].Ports = make([]device.PortCounters, len(plan.Nodes[id].Ports))
	}
	f.publish(0, fresh)
	e.latest.Store(f)
	return f, nil
}

type observedFabric struct {
	engine.Changeable
	// plan has every fault so far, since a change adds to its nodes.
	plan  *engine.Plan
	nodes *metrics.Fabric
	// down has the names of the nodes whose containers a fault would have killed by now. It is replaced, and never changed.
	down atomic.Pointer[map[string]bool]
}

func (f *observedFabric) Advance(ctx context.Context, to units.Time) (*engine.State, error) {
	state, err := f.Changeable.Advance(ctx, to)
	if err == nil {
		f.publish(to, state.Nodes)
	}
	return state, err
}

// publish adds what the nodes counted in earlier episodes.
func (f *observedFabric) publish(now units.Time, statuses []node.Status) {
	labTime, totals, down := now, make([]node.Status, len(statuses)), map[string]bool{}
	for id := range statuses {
		spec := &f.plan.Nodes[id]
		labTime, totals[id].Counters = spec.Past.Total(now, &statuses[id].Counters)
		if spec.NodeOutages().Span(now-1, now) {
			down[spec.Name] = true
		}
	}
	f.nodes.Publish(time.Now(), labTime, totals)
	f.down.Store(&down)
}

// collect sends the metrics of the nodes that are up, and sets every node's gauge.
func (f *observedFabric) collect(out chan<- prometheus.Metric, up *prometheus.GaugeVec) {
	down := *f.down.Load()
	for id := range f.plan.Nodes {
		name := f.plan.Nodes[id].Name
		if gauge, invalid := up.GetMetricWithLabelValues(f.plan.Lab, f.plan.Scheme, name); invalid == nil && !down[name] {
			gauge.Set(1)
		}
	}
	if len(down) == 0 {
		f.nodes.Collect(out)
		return
	}
	all := make(chan prometheus.Metric, metricsPerWake)
	go func() {
		f.nodes.Collect(all)
		close(all)
	}()
	for metric := range all {
		if !down[nodeOf(metric)] {
			out <- metric
		}
	}
}

func nodeOf(metric prometheus.Metric) string {
	var written dto.Metric
	_ = metric.Write(&written) // the registry reports one that is invalid
	for _, label := range written.GetLabel() {
		if label.GetName() == "node" {
			return label.GetValue()
		}
	}
	return ""
}
