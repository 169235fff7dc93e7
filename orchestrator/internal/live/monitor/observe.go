package monitor

import (
	"context"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"github.com/prometheus/client_golang/prometheus"

	"gselab/orchestrator/internal/engine"
	"gselab/switchd/metrics"
	"gselab/switchd/units"
)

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
	f := &observedFabric{Changeable: fabric.(engine.Changeable), plan: plan, nodes: metrics.New(plan.Lab, plan.Scheme, plan.Nodes)}
	f.down = make([]bool, len(plan.Nodes))
	e.latest.Store(f)
	return f, nil
}

type observedFabric struct {
	engine.Changeable
	// plan has every fault so far, since a change adds to its nodes.
	plan  *engine.Plan
	nodes *metrics.Fabric

	mutex sync.Mutex
	// down has the nodes whose containers a fault would have killed by now.
	down []bool
}

func (f *observedFabric) Advance(ctx context.Context, to units.Time) (*engine.State, error) {
	state, err := f.Changeable.Advance(ctx, to)
	if err != nil {
		return nil, err
	}
	f.nodes.Publish(time.Now(), to, state.Nodes)
	f.mutex.Lock()
	defer f.mutex.Unlock()
	for id := range f.down {
		f.down[id] = f.plan.Nodes[id].NodeOutages().Span(to-1, to)
	}
	return state, nil
}

// noteUp sets each node's gauge.
func (f *observedFabric) noteUp(up *prometheus.GaugeVec) {
	f.mutex.Lock()
	defer f.mutex.Unlock()
	for id, down := range f.down {
		gauge, invalid := up.GetMetricWithLabelValues(strings.ToValidUTF8(f.plan.Lab, "\uFFFD"), f.plan.Scheme, f.plan.Nodes[id].Name)
		if invalid == nil && !down {
			gauge.Set(1)
		}
	}
}
