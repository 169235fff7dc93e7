// Package deploy brings up a live lab with its services, and keeps it up.
//
// The process that does so is the lab's owner. The command line leaves that to
// a copy of itself in the background (background.go).
package deploy

import (
	"context"
	"errors"
	"fmt"
	"io"
	"slices"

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
	Reserve Reserve
	// Services start after those that Reserve gives, and after the lab's page.
	Services []live.Service
	// Slowdown, Loop and Version are those of live.Options.
	Slowdown   float64
	Loop, Pull bool
	Version    string
	// Output is written to once, when the lab is up. Messages gets the progress until then.
	Output, Messages io.Writer
}

// Own brings a lab up, runs it until ctx ends, and removes it. first is the plan of its first scheme.
func Own(ctx context.Context, l *lab.Lab, first *engine.Plan, o Options) error {
	resources, release, err := o.Reserve(ctx, first, len(l.Schemes), o.Pull, func(line string) { fmt.Fprintln(o.Messages, line) })
	if err != nil {
		return err
	}
	resources.Services = slices.Concat(resources.Services, []live.Service{page.Service()}, o.Services)
	err = live.Own(ctx, resources, live.Options{
		Lab: l, Slowdown: o.Slowdown, Loop: o.Loop, Version: o.Version,
		Ready: func(r *live.Record, absent map[string]error) {
			fmt.Fprint(o.Output, show.Deployed(r, resources.Services, absent, o.Pull))
		},
	})
	if errors.Is(err, context.Canceled) {
		err = errors.New("interrupted before the lab was up")
	}
	return errors.Join(err, release())
}
