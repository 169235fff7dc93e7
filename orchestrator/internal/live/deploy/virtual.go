package deploy

import (
	"context"
	"errors"
	"fmt"

	"gselab/orchestrator/internal/engine"
	"gselab/orchestrator/internal/engine/memory"
	"gselab/orchestrator/internal/live"
	"gselab/orchestrator/internal/live/page"
	"gselab/orchestrator/internal/spec/input"
	"gselab/orchestrator/internal/spec/lab"
	"gselab/switchd/config/spelling"
)

// Monitor is the telemetry of a virtual lab, whose libraries only gselab-containers links. Either function may be nil.
type Monitor struct {
	// Attach adds its services to the resources, and wraps their engines. With pull, it first gets the images that Docker lacks.
	Attach func(ctx context.Context, resources *live.Resources, pull bool, log func(string))
	// Sweep removes what the services of the lab with this ID and folder have left outside that folder.
	Sweep func(ctx context.Context, id, dir string) error
}

// NoMonitor says why a lab has no telemetry.
func NoMonitor(why error) Monitor {
	absent := func(context.Context, *live.Record) (string, func() error, error) {
		return "", nil, fmt.Errorf("not started, as %w", why)
	}
	return Monitor{Attach: func(_ context.Context, resources *live.Resources, _ bool, _ func(string)) {
		resources.Services = append(resources.Services, live.Service{Key: live.Metrics, Title: "Telemetry", Start: absent})
	}}
}

// inVirtualTime runs a lab whose fabrics are all in this process.
func (o *Options) inVirtualTime(ctx context.Context, l *lab.Lab, first *engine.Plan) error {
	if first.RealTime != nil {
		return input.Bad(engine.ErrVirtualRealTime)
	}
	if len(first.Linux) > 0 {
		return input.Bad(engine.ErrVirtualLinux)
	}
	if err := checkMemory(l); err != nil {
		return err
	}
	h := home{o.Folder, l.Name}
	// A process that was killed before its lab was up has left a folder, and no record to keep the name.
	if err := h.remove(ctx, o.Monitor); err != nil {
		return err
	}
	if err := h.make(); err != nil {
		return errors.Join(err, h.remove(ctx, o.Monitor))
	}
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	go func() {
		h.keep(ctx)
		cancel()
	}()

	room := newRoom()
	resources := &live.Resources{ID: h.id(), Dir: h.dir(), EngineName: engine.Virtual, Services: []live.Service{page.Service()}}
	for range l.Schemes {
		resources.Engines = append(resources.Engines, guardedEngine{o.Virtual, room})
	}
	if o.Monitor.Attach != nil {
		o.Monitor.Attach(ctx, resources, o.Pull, o.log)
	}
	_, err := o.play(ctx, l, resources)
	return errors.Join(err, h.remove(ctx, o.Monitor))
}

// checkMemory refuses a lab whose schemes do not fit side by side.
func checkMemory(l *lab.Lab) error {
	available, err := memory.Available()
	if err != nil {
		return input.Bad(err)
	}
	if need := l.Need().Live(l.Extent().Flows).Of(len(l.Schemes)); need > available {
		return engine.Missingf(
			"with %s side by side the lab needs about %s of memory, and %s is available; "+
				"name fewer with --scheme, or make it smaller; to try all the same, set %s to more",
			spelling.Count(len(l.Schemes), "scheme"), memory.Text(need), memory.Text(available), memory.Variable)
	}
	return nil
}
