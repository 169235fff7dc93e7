package live

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"slices"

	"gselab/orchestrator/internal/run/results"
	"gselab/orchestrator/internal/spec/input"
	"gselab/orchestrator/internal/spec/lab"
	"gselab/switchd/units"
	"gselab/traffic"
)

// This file has the three occasions on which a lab gets new devices: an episode, a restart and a change of settings.

// carriedFaults returns the faults that devices made now would take over, and when those would be ready for traffic.
func (c *clock) carriedFaults() (_ []fault, ready units.Time) {
	known := faultList{given: slices.Clone(c.faults.given)}
	for i := range known.given {
		// Keep-alives leave an idle link alone, so waiting would not have new devices find it.
		f := &known.given[i]
		if f.CanBeProbed() && f.keepsCarrier() && f.At < c.fabrics.now && c.fabrics.foundSilent(f) {
			f.Met.Probed = true
		}
	}
	return known.carried(c.soon(), c.timing)
}

// addAsEpisode begins an episode, and returns the time from which the times of its traffic and new faults count.
// That is once the new devices know as much of the faults in force as the old ones did.
func (c *clock) addAsEpisode(ctx context.Context, p posting, faults []lab.Fault) (units.Time, error) {
	carried, ready := c.carriedFaults()
	p.Delay = ready
	c.faults.renew(carried, c.fabrics.origin, c.fabrics.now)
	c.faults.add(faults, p.Delay, c.fabrics.labTime())
	return p.Delay, c.begin(ctx, []posting{p}, p.Delay+c.fabrics.first().Stop, p.Lab.Seed)
}

// begin starts an episode on new devices, with the faults that are listed.
func (c *clock) begin(ctx context.Context, postings []posting, stop units.Time, seed uint64) error {
	c.fabrics.seed, c.episodes.played = seed, played{}
	e := newEpisode(c.Lab, &c.fabrics, c.engineName)
	e.setFaults(c.faults.given, stop)
	c.episodes.add(e, c.fabrics.labTime())
	return c.startDevices(ctx, c.episodes.post(postings...))
}

// restartWithFaults is restart with the faults that are in force or scheduled.
func (c *clock) restartWithFaults(ctx context.Context, reason string) error {
	carried, _ := c.carriedFaults()
	return c.restart(ctx, carried, reason)
}

func (c *clock) startDevices(ctx context.Context, scripts []traffic.Script) error {
	c.episodes.idleSince = 0
	c.pacer.hurry()
	return c.fabrics.start(ctx, scripts, planned(c.faults.given), c.capturedPorts)
}

// restart gives every node a new device at lab time zero, with these faults and no traffic.
func (c *clock) restart(ctx context.Context, faults []fault, reason string) error {
	if c.failure != nil {
		return c.failure
	}
	c.rewind(faults, reason)
	return c.fail(c.startDevices(ctx, c.fabrics.emptyScripts()))
}

// rewind has the next devices begin at lab time zero. The reason is told to those who wait for flows.
func (c *clock) rewind(faults []fault, reason string) {
	c.episodes.latest.abandon("the lab restarted: " + reason)
	c.restarts++
	c.entries = len(faults)
	c.faults.restart(faults)
	c.fabrics.forget()
	c.episodes.played = played{}
}

// set restarts the lab with other settings, and plays an episode again.
func (c *clock) set(ctx context.Context, assignments []string) (Receipt, error) {
	if c.failure != nil {
		return Receipt{}, c.failure
	}
	last := c.episodes.toRepeat()
	if err := c.Lab.CheckRoom(last.extent, c.episodes.extent()); err != nil {
		return Receipt{}, input.Bad(err)
	}
	with, err := c.Lab.WithSettings(assignments)
	if err != nil {
		return Receipt{}, input.Bad(err)
	}
	plans, err := plansOf(with)
	if err != nil {
		return Receipt{}, err
	}
	timing, err := timingOf(ctx, plans)
	if err != nil {
		return Receipt{}, err
	}
	if err := replaceLabFile(c.dir, with); err != nil {
		return Receipt{}, err
	}
	r := Receipt{Flows: messagesOf(last.plan()), Paused: c.pacer.paused, Warnings: slices.Concat(with.Warnings, c.warnOfUndoing(last))}
	c.Lab, c.timing = with, timing
	for i, plan := range plans {
		c.fabrics.copies[i].plan = plan
	}
	c.episodes.keep(last, assignments)
	c.rewind(last.faults, "its settings were changed")
	c.entries += len(last.postings)
	err = c.begin(ctx, last.postings, last.stop, last.seed)
	c.episodes.noteReplay()
	r.Episode, r.Previous, r.Faults = c.episodes.latest.number, c.episodes.kept.number, c.faults.active(0, 0)
	return r, c.fail(err)
}

// warnOfUndoing names the changes to the faults since an episode ended, which playing it again undoes.
func (c *clock) warnOfUndoing(e *episode) (warnings []string) {
	for _, f := range c.faults.active(0, c.fabrics.now) {
		if !slices.ContainsFunc(e.faults, func(had fault) bool { return had.id == f.ID }) {
			warnings = append(warnings, fmt.Sprintf("fault %d, %s of %s, came after episode %d and is gone; inject it again if you want it",
				f.ID, f.Kind, f.Target, e.number))
		}
	}
	for _, had := range e.faults {
		lasts := func(f fault) bool { return f.id == had.id && !f.withdrawn() && f.Until == units.Never }
		if lasts(had) && !slices.ContainsFunc(c.faults.given, lasts) {
			warnings = append(warnings, fmt.Sprintf(
				"fault %d, %s of %s, lasted through episode %d and is back; `gselab fault --end %[1]d` ends it",
				had.id, had.Kind, had.Target, e.number))
		}
	}
	return warnings
}

// replaceLabFile does so in one step, since others may be reading the file. The files that it names stay the same.
func replaceLabFile(dir string, l *lab.Lab) error {
	if dir == "" {
		return nil
	}
	path := filepath.Join(dir, results.LabFile)
	if err := os.WriteFile(path+".new", l.CommentedYAML(), 0o644); err != nil {
		return err
	}
	return os.Rename(path+".new", path)
}
