package main

import (
	"context"
	"slices"

	"gselab/orchestrator/internal/study/campaign"
	"gselab/orchestrator/internal/study/sizing"
	"gselab/orchestrator/internal/study/tune"
)

// A comparison is a campaign that takes its settings from a tuning on a smaller fabric, and sizes the buffer.
type comparison struct {
	name, tuningName string
	file             *campaign.Campaign
	tuning           *tune.Plan

	// The rest is set by run.
	*outcome
	// settings has what the first search chose, by scheme.
	settings map[string][]string
	needs    []sizing.Need
}

func loadComparison(r *runner, name, tuningName string) (*comparison, error) {
	c := &comparison{name: name, tuningName: tuningName}
	tuning, err := campaign.Load(r.path(tuningName + ".yaml"))
	if err != nil {
		return nil, err
	}
	if c.tuning, err = tune.Read(tuning); err != nil {
		return nil, err
	}
	c.file, err = campaign.Load(r.path(name + ".yaml"))
	return c, err
}

func (c *comparison) run(ctx context.Context, r *runner) error {
	if _, err := r.campaign(ctx, c.tuningName); err != nil {
		return err
	}
	taken, err := tune.Read(c.file)
	if err != nil {
		return err
	}
	c.settings = map[string][]string{}
	for _, choice := range taken.Start("", "").Choices() {
		if choice.Search == 1 {
			c.settings[choice.Scheme] = choice.Settings
		}
	}
	if c.outcome, err = r.campaign(ctx, c.name); err != nil {
		return err
	}
	c.needs, err = sizing.ReadNeeds(c.dir)
	return err
}

// having returns the comparison that has a case, or the first if none does.
func having(name string, all []*comparison) *comparison {
	return all[max(0, slices.IndexFunc(all, func(c *comparison) bool { return slices.Contains(c.file.Axes[0].Values, name) }))]
}
