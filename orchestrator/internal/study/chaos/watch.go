package chaos

import (
	"context"

	"gselab/orchestrator/internal/engine"
	"gselab/switchd/units"
)

// A step is the part of a run between two readings of the counters.
type step struct {
	from, to units.Time
	// sending has the ports that sent data packets, as 2i and 2i+1 for the ends of link i.
	sending []int
}

// watcher is an engine that notes where the data of one run went.
type watcher struct {
	engine.Engine
	steps []step
}

// Unwrap lets the twins of a run have its threads.
func (w *watcher) Unwrap() engine.Engine { return w.Engine }

type watchedFabric struct {
	engine.Fabric
	watcher *watcher
	links   []engine.Link
	now     units.Time
	sent    []int64
}

func (w *watcher) Start(ctx context.Context, plan *engine.Plan) (engine.Fabric, error) {
	fabric, err := w.Engine.Start(ctx, plan)
	if err != nil {
		return nil, err
	}
	return &watchedFabric{Fabric: fabric, watcher: w, links: plan.Links, sent: make([]int64, 2*len(plan.Links))}, nil
}

func (f *watchedFabric) Advance(ctx context.Context, to units.Time) (*engine.State, error) {
	state, err := f.Fabric.Advance(ctx, to)
	if err != nil {
		return nil, err
	}
	s := step{from: f.now, to: to}
	for port, before := range f.sent {
		end, _ := endsOf(f.links, port)
		if f.sent[port] = state.Nodes[end.Node].Ports[end.Port].TxDataPackets; f.sent[port] > before {
			s.sending = append(s.sending, port)
		}
	}
	if f.now = to; len(s.sending) > 0 {
		f.watcher.steps = append(f.watcher.steps, s)
	}
	return state, nil
}

// endsOf returns the sending and the receiving end of a port as a step numbers it.
func endsOf(links []engine.Link, port int) (sender, receiver engine.End) {
	link := links[port/2]
	if port%2 == 0 {
		return link.A, link.B
	}
	return link.B, link.A
}

// hits says that the fault's target carried data, in a direction that the
// fault affects, during the step in which the fault began.
func (w *watcher) hits(plan *engine.Plan, f *Fault) bool {
	for _, s := range w.steps {
		if f.At < s.from || f.At >= s.to {
			continue
		}
		for _, port := range s.sending {
			sender, receiver := endsOf(plan.Links, port)
			from, to := plan.Nodes[sender.Node].Name, plan.Nodes[receiver.Node].Name
			switch {
			case f.Link == plan.Links[port/2].Name && (f.From == "" || f.From == from),
				f.Node == to,
				f.Node == from && !kinds[f.Kind].target.receives():
				return true
			}
		}
	}
	return false
}
