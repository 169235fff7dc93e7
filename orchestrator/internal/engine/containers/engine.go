//go:build linux

// Package containers runs a plan as one container per node, wired by
// containerlab. It is the only package that imports containerlab.
package containers

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"time"

	"github.com/docker/docker/client"

	"gselab/images"
	"gselab/orchestrator/internal/engine"
	"gselab/switchd/device"
)

// preparing keeps engines that deploy at once from making one image twice, and
// from sharing the globals that containerlab sets as it loads a topology.
var preparing sync.Mutex

// Engine keeps its containers from one plan to the next, while the wiring
// stays the same and nothing goes wrong.
type Engine struct {
	options  engine.ContainerOptions
	docker   *client.Client
	programs map[device.Role]*images.Program

	deployed  *deployment
	telemetry *telemetry
	// unusable says that a node may be dead, frozen or in mid-step.
	unusable bool
	// live says that this is one scheme of a lab that stays up, which has its own telemetry.
	live bool
}

// New returns the container engine, or an *engine.MissingError. It starts nothing.
func New(ctx context.Context, options engine.ContainerOptions) (engine.Engine, error) {
	self, err := os.Executable()
	if err != nil {
		return nil, err
	}
	docker, err := connect(ctx)
	if err != nil {
		return nil, err
	}
	programs, err := readPrograms(filepath.Dir(self))
	if err == nil {
		err = checkListing(ctx, docker)
	}
	if err != nil {
		_ = docker.Close()
		return nil, err
	}
	return &Engine{options: options, docker: docker, programs: programs}, nil
}

func readPrograms(dir string) (map[device.Role]*images.Program, error) {
	switchd, noSwitchd := images.Read(filepath.Join(dir, "switchd"))
	trafficd, noTrafficd := images.Read(filepath.Join(dir, "trafficd"))
	if err := cmp.Or(noSwitchd, noTrafficd); err != nil {
		return nil, engine.Missingf("%v: container labs need switchd and trafficd beside gselab, as `make build` writes them", err)
	}
	return map[device.Role]*images.Program{device.Switch: switchd, device.Controller: switchd, device.Host: trafficd}, nil
}

func (e *Engine) logf(format string, args ...any) {
	if e.options.Log != nil {
		e.options.Log(fmt.Sprintf(format, args...))
	}
}

// Start implements engine.Engine.
func (e *Engine) Start(ctx context.Context, plan *engine.Plan) (engine.Fabric, error) {
	wanted := &deployment{lab: strings.ToValidUTF8(plan.Lab, "\uFFFD"), wiring: wiringOf(plan), linux: linuxHostsOf(plan)}
	if e.deployed == nil || e.unusable || e.deployed.lab != wanted.lab || !e.deployed.wiring.equal(wanted.wiring) {
		if err := e.tearDown(); err != nil {
			return nil, err
		}
		if err := checkSize(plan.Nodes, availableMemory()); err != nil {
			return nil, err
		}
		if err := checkGuests(ctx, e.docker, plan); err != nil {
			return nil, err
		}
		if err := wanted.claimInterfaces(ctx, e.logf); err != nil {
			return nil, err
		}
		if err := e.bringUp(ctx, wanted); err != nil {
			e.unusable = true
			return nil, cmp.Or(ctx.Err(), fmt.Errorf("the containers did not start: %w", err))
		}
	}
	return e.startFabric(ctx, plan)
}

func (e *Engine) bringUp(ctx context.Context, d *deployment) error {
	started := time.Now()
	d.id = newID(d.lab)
	e.deployed, e.unusable = d, false
	e.logf("Starting %d containers, %s-*", len(d.wiring.names), d.id)
	if err := d.makeFolder(); err != nil {
		return err
	}
	if err := d.makeTaps(); err != nil {
		return err
	}
	// Prometheus takes as long to start as the containers do.
	if !e.live {
		e.telemetry = e.startTelemetry(ctx, d)
	}
	tags := map[device.Role]string{}
	for role, program := range e.programs {
		preparing.Lock()
		tag, err := program.Ensure(ctx, e.docker)
		preparing.Unlock()
		if err != nil {
			return err
		}
		tags[role] = tag
	}
	if err := d.deploy(ctx, tags); err != nil {
		return err
	}
	e.logf("Deployed in %.1f s", time.Since(started).Seconds())
	return nil
}

func (e *Engine) tearDown() error {
	if e.deployed == nil {
		return nil
	}
	err := errors.Join(e.telemetry.close(), remove(context.Background(), e.docker, e.deployed.id))
	e.deployed.releaseInterfaces()
	e.deployed, e.telemetry = nil, nil
	return err
}

// Close implements engine.Engine.
func (e *Engine) Close() error { return errors.Join(e.tearDown(), e.docker.Close()) }
