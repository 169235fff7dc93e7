package live

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"sync"
	"time"

	"gselab/orchestrator/internal/engine"
	"gselab/switchd/device"
	"gselab/switchd/node"
	"gselab/switchd/units"
	"gselab/traffic"
)

const keptPaths = 1024

// fabrics are the copies of the fabric, one for each scheme, all at the same time.
//
// Devices count their time from when they were made, which is the lab time origin. Times in this package are
// theirs, except where they are called lab time.
type fabrics struct {
	copies      []*fabricCopy
	origin, now units.Time
	// seed is that of the next devices.
	seed uint64
	// moving says that frames were sent in the last step.
	moving bool
	// began is the wall time of the devices' first step, and is zero before it.
	began time.Time
}

// fabricCopy is one scheme's fabric.
type fabricCopy struct {
	// plan is the lab's own, to be read only.
	plan   *engine.Plan
	engine engine.Engine
	fabric engine.Changeable
	state  *engine.State
	// past is indexed by node ID.
	past   []*node.Past
	paths  []device.PathRecord
	frames int64
	// loads is used in real time only.
	loads loadMeter
}

// first returns the plan of the first scheme, which stands for all in everything but settings.
func (all *fabrics) first() *engine.Plan { return all.copies[0].plan }

// emptyScripts have no traffic, and yet tell each host of its server.
func (all *fabrics) emptyScripts() []traffic.Script {
	return (&traffic.Traffic{Servers: all.first().Servers}).Scripts(len(all.first().Scripts))
}

func (all *fabrics) labTime() units.Time { return all.origin + all.now }

func (all *fabrics) schemes() (names []string) {
	for _, f := range all.copies {
		names = append(names, f.plan.Scheme)
	}
	return names
}

// each runs work on all copies at once.
func (all *fabrics) each(work func(scheme int, f *fabricCopy) error) error {
	var group sync.WaitGroup
	failures := make([]error, len(all.copies))
	for i, f := range all.copies {
		group.Go(func() { failures[i] = work(i, f) })
	}
	group.Wait()
	return all.inOneLine(failures)
}

// inOneLine gives each of the schemes' failures once, after the names of those that had it.
func (all *fabrics) inOneLine(failures []error) (joined error) {
	schemes := map[string][]string{}
	for i, err := range failures {
		if err != nil {
			schemes[err.Error()] = append(schemes[err.Error()], all.copies[i].plan.Scheme)
		}
	}
	for i, err := range failures {
		if err == nil || schemes[err.Error()][0] != all.copies[i].plan.Scheme {
			continue
		}
		if err = fmt.Errorf("%s: %w", strings.Join(schemes[err.Error()], ", "), err); joined != nil {
			err = fmt.Errorf("%w; %w", joined, err)
		}
		joined = err
	}
	return joined
}

// forget has lab time and the counters begin at zero with the next devices.
func (all *fabrics) forget() {
	all.origin, all.now = 0, 0
	for _, f := range all.copies {
		f.state, f.past, f.paths = nil, make([]*node.Past, len(f.plan.Nodes)), nil
	}
}

// start gives every node a new device, and has it capture these ports. Lab time and the counters go on.
func (all *fabrics) start(ctx context.Context, scripts []traffic.Script, faults []engine.Fault, captured func(scheme int) [][]int) error {
	ran := all.now
	all.origin, all.now, all.began = all.origin+ran, 0, time.Time{}
	return all.each(func(scheme int, f *fabricCopy) error {
		plan, fresh := f.plan.Seeded(all.seed, faults), &engine.State{Nodes: make([]node.Status, len(f.plan.Nodes))}
		plan.Scripts = scripts
		for id, ports := range captured(scheme) {
			if f.state != nil {
				f.past[id] = f.past[id].Extended(ran, &f.state.Nodes[id].Counters)
			}
			spec := &plan.Nodes[id]
			spec.Changeable, spec.Capture, spec.Past = true, ports, f.past[id]
			fresh.Nodes[id].Ports = make([]device.PortCounters, len(spec.Ports))
		}
		f.state, f.frames, f.loads = fresh, 0, loadMeter{}
		if err := f.close(); err != nil {
			return err
		}
		started, err := f.engine.Start(ctx, plan)
		f.fabric, _ = started.(engine.Changeable)
		return err
	})
}

// foundSilent reports whether keep-alives have given up a link at a node beside a fault, in any scheme.
func (all *fabrics) foundSilent(f *fault) bool {
	var beside []int
	for _, link := range f.Links {
		beside = append(beside, all.first().Links[link].A.Node, all.first().Links[link].B.Node)
	}
	for _, id := range f.Nodes {
		for _, port := range all.first().Nodes[id].Ports {
			beside = append(beside, int(port.Peer))
		}
	}
	return slices.ContainsFunc(all.copies, func(c *fabricCopy) bool {
		return slices.ContainsFunc(beside, func(id int) bool { return c.state.Nodes[id].SilentFailures > 0 })
	})
}

func (f *fabricCopy) close() error {
	old := f.fabric
	if old == nil {
		return nil
	}
	f.fabric = nil // its memory is free before the next one takes as much
	return old.Close()
}

func (all *fabrics) close() error {
	return all.each(func(_ int, f *fabricCopy) error { return f.close() })
}

func (all *fabrics) advance(ctx context.Context, to units.Time) error {
	if all.began.IsZero() {
		all.began = time.Now()
	}
	if err := all.each(func(_ int, f *fabricCopy) error {
		state, err := f.fabric.Advance(ctx, to)
		if err == nil {
			f.state = state
		}
		return err
	}); err != nil {
		return err
	}
	all.now, all.moving = to, false
	for _, f := range all.copies {
		var frames int64
		for id := range f.state.Nodes {
			frames += f.state.Nodes[id].Originated
			for _, path := range f.state.Nodes[id].Paths {
				path.At, path.RecordedAt = path.At+all.origin, path.RecordedAt+all.origin
				f.paths = append(f.paths, path)
			}
		}
		all.moving = all.moving || frames != f.frames
		f.frames, f.paths = frames, f.paths[max(0, len(f.paths)-keptPaths):]
	}
	return nil
}

// change gives every scheme the same change, whose Nodes may be nil, and its own ports to capture.
func (all *fabrics) change(ctx context.Context, c engine.Change, captured func(scheme int) [][]int) error {
	return all.each(func(scheme int, f *fabricCopy) error {
		nodes := make([]node.Change, len(f.plan.Nodes))
		copy(nodes, c.Nodes)
		for id, ports := range captured(scheme) {
			nodes[id].Capture = ports
		}
		return f.fabric.Change(ctx, engine.Change{Nodes: nodes, Sequels: c.Sequels})
	})
}

func (all *fabrics) status() (schemes []SchemeStatus) {
	for _, f := range all.copies {
		nodes := make([]node.Status, len(f.state.Nodes))
		for id := range nodes {
			_, nodes[id].Counters = f.past[id].Total(all.now, &f.state.Nodes[id].Counters)
			if f.plan.Nodes[id].Role == device.Controller {
				nodes[id].Paths = slices.Clone(f.paths)
			}
		}
		schemes = append(schemes, SchemeStatus{Name: f.plan.Scheme, Nodes: nodes})
	}
	return schemes
}
