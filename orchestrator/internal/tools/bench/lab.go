package main

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"slices"
)

// labs are those that the rows run by name, but for the built-in ones.
var labs = map[string]string{
	"perm1024-8MB": "topology: {fat_tree: 16}\ntraffic: [{name: all, pattern: permutation, size: 8MB}]\n",
	// 4,096 leaves of 32 hosts, on three tiers that do not block.
	"perm131072-500KB": "topology: {pods: 128, leaves: 32, spines: 32, cores: 1024, hosts_per_leaf: 32}\n" +
		"traffic: [{name: all, pattern: permutation, size: 500KB}]\n",
}

// threads alternates one thread with two.
func (b *bench) threads(ctx context.Context, r row) error {
	var ones, twos []cost
	var ratios []float64
	for i := range b.runs {
		fmt.Fprintf(b.progress, "%s: run %d of %d\n", r.name, i+1, b.runs)
		one, alone, err := b.runLab(ctx, r, "--threads", "1")
		if err != nil {
			return err
		}
		two, shared, err := b.runLab(ctx, r, "--threads", "2")
		if err != nil {
			return err
		}
		if !bytes.Equal(alone.text, shared.text) {
			return errors.New("two threads gave another summary than one, so their time means nothing")
		}
		ones, twos, ratios = append(ones, one), append(twos, two), append(ratios, one.wall/two.wall)
	}
	b.printHeading(r, b.runs)
	b.printWall("one thread", ones)
	b.printWall("two threads", twos)
	b.printTarget("wall time, one / two", spread(ratios), fmt.Sprintf("at least %g x", r.ratio), median(ratios) >= r.ratio)
	return nil
}

// step runs a lab with fast-forward, between runs of the permutation that its CPU time is counted in.
func (b *bench) step(ctx context.Context, r row) error {
	const unitScheme = "roce-pfc"
	var units []cost
	var step cost
	var outcome *summary
	for i := range b.runs {
		unit, err := b.runGselab(ctx, unitScheme, r.tree)
		if err == nil && i == b.runs/2 {
			fmt.Fprintf(b.progress, "%s: one run, of minutes\n", r.name)
			step, outcome, err = b.runLab(ctx, r, "--threads", "1")
		}
		if err != nil {
			return err
		}
		units = append(units, unit)
	}
	b.printOnce(r, step, outcome)
	b.printCost(unitScheme+" on "+trafficFile(r.tree.hosts()), units)
	ratio := step.cpu / medianCost(units).cpu
	b.printTarget("CPU time, step / that", fmt.Sprintf("%.0f x", ratio), fmt.Sprintf("at most %g x", r.ratio), ratio <= r.ratio)
	b.printMemory(r, []cost{step})
	return nil
}

// once runs a lab on all cores, to see that it ends and in what memory.
func (b *bench) once(ctx context.Context, r row) error {
	fmt.Fprintf(b.progress, "%s: one run, of minutes or more\n", r.name)
	c, outcome, err := b.runLab(ctx, r)
	if err != nil {
		return err
	}
	b.printOnce(r, c, outcome)
	b.printMemory(r, []cost{c})
	return nil
}

func (b *bench) printOnce(r row, c cost, outcome *summary) {
	b.printHeading(r, 1)
	b.printWall("gselab", []cost{c})
	if f := outcome.FastForward; f != nil {
		fmt.Fprintf(b.out, "  %-28s %.2f%% of the bytes\n", "skipped", 100*f.SkippedBytesShare)
	}
}

// runLab runs a row's lab, whose every flow must complete.
func (b *bench) runLab(ctx context.Context, r row, flags ...string) (cost, *summary, error) {
	name := r.lab
	if text, ours := labs[name]; ours {
		name = labFile
		if err := b.writeLab(text); err != nil {
			return cost{}, nil, err
		}
	}
	if r.fast {
		flags = append(slices.Clip(flags), "--fast")
	}
	c, s, err := b.runScheme(ctx, name, r.scheme, flags...)
	if err == nil && s.Failed+s.Unfinished > 0 {
		err = fmt.Errorf("%d of gselab's flows did not complete, so its time means nothing", s.Failed+s.Unfinished)
	}
	return c, s, err
}
