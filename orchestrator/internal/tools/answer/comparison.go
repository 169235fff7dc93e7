package main

import (
	"context"
	"slices"
	"strconv"
	"strings"

	"gselab/orchestrator/internal/study/campaign"
	"gselab/orchestrator/internal/study/sizing"
	"gselab/orchestrator/internal/study/tune"
)

// A comparison is a campaign that takes its settings from a tuning on a smaller fabric.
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

func (c *comparison) run(ctx context.Context, r *runner, guide *guideFile) error {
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
	cases := slices.DeleteFunc(slices.Clone(c.cases()), func(name string) bool { return !slices.Contains(guide.Sized, name) })
	sized, err := r.derived(ctx, "buffer", c.part(cases, "sizing="+guide.Sizing.Node.YAML()))
	if err != nil {
		return err
	}
	c.needs, err = sizing.ReadNeeds(sized.dir)
	return err
}

// part returns the campaign's text with some of its cases, its first seed and search, and further changes.
func (c *comparison) part(cases []string, changes ...string) string {
	entries := each(cases, func(name string) string {
		return strconv.Quote(name) + ": " + c.file.File.Cases.Node.Child(name).YAML()
	})
	file := c.file.Root.Fork()
	for _, change := range append([]string{"cases={" + strings.Join(entries, ", ") + "}", "seeds=1", "tune.searches=1"}, changes...) {
		file.Set(change)
	}
	return file.YAML()
}

// having returns the comparison that has a case, or the first if none does.
func having(name string, all []*comparison) *comparison {
	return all[max(0, slices.IndexFunc(all, func(c *comparison) bool { return slices.Contains(c.file.Axes[0].Values, name) }))]
}
