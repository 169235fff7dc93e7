package live

import (
	"context"
	"errors"
	"net"
	"os"
	"path/filepath"
	"slices"
	"time"

	"gselab/orchestrator/internal/engine"
	"gselab/orchestrator/internal/spec/lab"
)

// The bounds of Options.Slowdown, within which a step lasts from 10 ns to 5 ms.
const (
	LeastSlowdown = 100
	MostSlowdown  = 10_000_000
)

// Options say how a lab is played.
type Options struct {
	Lab *lab.Lab
	// Slowdown is the least wall time per unit of lab time.
	Slowdown float64
	Loop     bool
	// Version is that of gselab, for the results.
	Version string
	// Ready is called once the lab runs. Absent says, by key, why a service has no address.
	Ready func(lab *Record, absent map[string]error)
}

// Resources are what a lab runs on.
type Resources struct {
	// ID, Dir and Labels go into the Record. The folder exists.
	ID, Dir    string
	Labels     map[string]string
	EngineName string
	// Engines is indexed like the lab's schemes. Their fabrics are engine.Changeable.
	Engines []engine.Engine
	// Locate, if set, returns a Scheme's lists, once its engine has started.
	Locate   func(scheme int) (containers, dirs []string)
	Services []Service
}

// Own runs a lab until ctx ends. The caller releases the resources.
func Own(ctx context.Context, resources *Resources, o Options) (err error) {
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	if err := checkSocketPath(resources.Dir); err != nil {
		return err
	}
	if o.Lab.RealTime() != nil {
		o.Slowdown = 1
	}
	c, err := newClock(ctx, resources, o)
	if err != nil {
		return err
	}
	record := &Record{
		Name: o.Lab.Name, ID: resources.ID, Dir: resources.Dir, Labels: resources.Labels, PID: os.Getpid(), Started: time.Now(),
		Engine: resources.EngineName, Slowdown: o.Slowdown, Loop: o.Loop, RealTime: o.Lab.RealTime(), Addresses: map[string]string{},
	}
	record.describe(c.fabrics.first())
	for i, f := range c.fabrics.copies {
		scheme := Scheme{Name: f.plan.Scheme}
		if resources.Locate != nil {
			scheme.Containers, scheme.Dirs = resources.Locate(i)
		}
		record.Schemes = append(record.Schemes, scheme)
	}
	if err := o.Lab.WriteResolved(resources.Dir); err != nil {
		return err
	}
	listener, err := listen(ctx, resources.Dir)
	if err != nil {
		return err
	}
	go c.accept(listener)
	go c.run(ctx)

	var stops []func() error
	defer func() {
		cancel()
		<-c.stopped
		for _, stop := range slices.Backward(stops) {
			err = errors.Join(err, stop())
		}
		_ = listener.Close() // its file may have been deleted
		err = errors.Join(err, c.fabrics.close())
	}()
	absent := map[string]error{}
	for _, service := range resources.Services {
		address, stop, err := service.Start(ctx, record)
		if err != nil {
			absent[service.Key] = err
			continue
		}
		if record.Addresses[service.Key] = address; stop != nil {
			stops = append(stops, stop)
		}
	}
	if err := errors.Join(ctx.Err(), record.write()); err != nil {
		return err
	}
	o.Ready(record, absent)
	<-ctx.Done()
	return nil
}

// listen opens the lab's socket, for this user alone.
func listen(ctx context.Context, dir string) (net.Listener, error) {
	path := filepath.Join(dir, socketFile)
	listener, err := new(net.ListenConfig).Listen(ctx, "unix", path)
	if err != nil {
		return nil, err
	}
	if err := os.Chmod(path, 0o600); err != nil {
		return nil, errors.Join(err, listener.Close())
	}
	return listener, nil
}
