// Package deploy brings up a live lab with its services, and keeps it up.
//
// The process that does so is the lab's owner. The command line leaves that to
// a copy of itself in the background (background.go). The owner holds the lab's name (names.go), and
// runs its fabrics in containers, or within itself in virtual time (virtual.go).
package deploy

import (
	"context"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"

	"gselab/orchestrator/internal/engine"
	"gselab/orchestrator/internal/live"
	"gselab/orchestrator/internal/live/page"
	"gselab/orchestrator/internal/spec/lab"
	"gselab/orchestrator/internal/view/show"
)

// Reserve claims the name of a lab, and returns what its schemes run on, of which plan is one.
// With pull, it first gets the images that are missing. release removes all that has been made since.
type Reserve func(
	ctx context.Context, plan *engine.Plan, schemes int, pull bool, log func(string),
) (_ *live.Resources, release func() error, err error)

// Options say what a lab runs on, and how it is played.
type Options struct {
	// Engine is engine.Virtual, engine.Containers or engine.Auto.
	Engine string
	// Folder is that of this user's labs.
	Folder string

	// Reserve and Services are for containers. The services start after those that Reserve gives, and after the lab's page.
	Reserve  Reserve
	Services []live.Service
	// Virtual and Monitor are for virtual time.
	Virtual engine.Engine
	Monitor Monitor

	// Slowdown, Loop and Version are those of live.Options.
	Slowdown   float64
	Loop, Pull bool
	Version    string
	// Output is written to once, when the lab is up. Messages gets the progress until then.
	Output, Messages io.Writer
}

// Own brings a lab up, runs it until ctx ends, and removes it. first is the plan of its first scheme.
func Own(ctx context.Context, l *lab.Lab, first *engine.Plan, o Options) (err error) {
	name, err := claimName(o.Folder, l.Name)
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, name.close()) }()
	if o.Engine != engine.Virtual {
		wasUp, err := o.inContainers(ctx, l, first)
		// What follows the wall clock has no virtual time to fall back on.
		if wasUp || first.Incomparable() != "" || !engine.IsRefusal(ctx, err) {
			return err
		}
		if o.Engine == engine.Containers {
			return offerVirtual(err)
		}
		o.log(engine.FallingBack(err))
	}
	return o.inVirtualTime(ctx, l, first)
}

// offerVirtual adds the other remedy to an error that says what the machine lacks for containers.
func offerVirtual(err error) error {
	if _, missing := errors.AsType[*engine.MissingError](err); missing && !strings.Contains(err.Error(), "--engine virtual") {
		return fmt.Errorf("%w%s", err, engine.OrVirtual)
	}
	return err
}

func (o *Options) log(line string) { fmt.Fprintln(o.Messages, line) }

func (o *Options) inContainers(ctx context.Context, l *lab.Lab, first *engine.Plan) (wasUp bool, err error) {
	if err := engine.CheckContainerCount(l.NodeCount()); err != nil {
		return false, err
	}
	resources, release, err := o.Reserve(ctx, first, len(l.Schemes), o.Pull, o.log)
	if err != nil {
		return false, err
	}
	resources.Services = slices.Concat(resources.Services, []live.Service{page.Service()}, o.Services)
	wasUp, err = o.play(ctx, l, resources)
	return wasUp, errors.Join(err, release())
}

// play runs the lab on its resources until ctx ends.
func (o *Options) play(ctx context.Context, l *lab.Lab, resources *live.Resources) (wasUp bool, err error) {
	err = live.Own(ctx, resources, live.Options{
		Lab: l, Slowdown: o.Slowdown, Loop: o.Loop, Version: o.Version,
		Ready: func(r *live.Record, absent map[string]error) {
			wasUp = true
			fmt.Fprint(o.Output, show.Deployed(r, resources.Services, absent, o.Pull))
		},
	})
	if errors.Is(err, context.Canceled) {
		err = errors.New("interrupted before the lab was up")
	}
	return wasUp, err
}
