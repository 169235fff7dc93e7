package main

import (
	"context"
	"fmt"
	"slices"

	"gselab/switchd/units"
)

// fatTree is the k of a k-ary fat tree.
type fatTree int

func (k fatTree) hosts() int { return int(k * k * k / 4) }

// row is a piece of work and its targets.
type row struct {
	name    string
	measure func(*bench, context.Context, row) error
	scheme  string
	tree    fatTree
	// A row is compared with a peer, or with the same scheme on a smaller tree.
	peer    *peer
	smaller fatTree
	// lab, if set, is a key of labs or a built-in lab. It is run with fast-forward if fast is.
	lab  string
	fast bool
	// onDemand keeps a long row from running unless it is named.
	onDemand bool

	// ratio is the least speed-up over a peer or over one thread, and otherwise the most relative cost.
	ratio float64
	// memory is the limit on gselab's peak, or zero.
	memory units.Bytes
}

var rows = []row{
	{name: "roce-pfc-1024", measure: (*bench).speed, scheme: "roce-pfc", tree: 16, peer: htsimRoCE, ratio: 11, memory: 150 * units.MiB},
	{name: "gse-1024", measure: (*bench).speed, scheme: "gse", tree: 16, peer: htsimEQDS, ratio: 15},
	{name: "uet-1024", measure: (*bench).speed, scheme: "uet", tree: 16, peer: htsimUEC, ratio: 8},
	{name: "roce-pfc-128", measure: (*bench).speed, scheme: "roce-pfc", tree: 8, peer: htsimRoCE, ratio: 2},
	{name: "gse-8192", measure: (*bench).scale, scheme: "gse", tree: 32, smaller: 16, ratio: 3, memory: 2 * units.GiB},
	{name: "roce-8192", measure: (*bench).scale, scheme: "roce", tree: 32, smaller: 16, ratio: 3, memory: 2 * units.GiB},
	{name: "gse-threads", measure: (*bench).threads, scheme: "gse", lab: "perm1024-8MB", ratio: 1.6},
	{name: "roce-threads", measure: (*bench).threads, scheme: "roce", lab: "perm1024-8MB", ratio: 1.6},
	{name: "uet-threads", measure: (*bench).threads, scheme: "uet", lab: "perm1024-8MB", ratio: 1.6},
	{name: "gse-llama-70b", measure: (*bench).step, scheme: "gse", lab: "llama-70b", fast: true, tree: 16, ratio: 200, memory: 2 * units.GiB},
	{name: "uet-llama-70b", measure: (*bench).step, scheme: "uet", lab: "llama-70b", fast: true, tree: 16, ratio: 200, memory: 2 * units.GiB},
	{name: "gse-llama-405b", measure: (*bench).once, scheme: "gse", lab: "llama-405b", fast: true, onDemand: true, memory: 16 * units.GiB},
	{name: "gse-131072", measure: (*bench).once, scheme: "gse", lab: "perm131072-500KB", onDemand: true, memory: 12 * units.GiB},
	{name: "roce-131072", measure: (*bench).once, scheme: "roce", lab: "perm131072-500KB", onDemand: true, memory: 12 * units.GiB},
	{name: "forwarding", measure: (*bench).forwarding, ratio: 1.5},
}

func (r row) trees() []fatTree {
	return slices.DeleteFunc([]fatTree{r.tree, r.smaller}, func(k fatTree) bool { return k == 0 })
}

// speed alternates gselab with htsim, so that a change in the machine's load falls on both.
func (b *bench) speed(ctx context.Context, r row) error {
	var ours, theirs []cost
	var ratios []float64
	for i := range b.runs {
		fmt.Fprintf(b.progress, "%s: run %d of %d\n", r.name, i+1, b.runs)
		our, err := b.runGselab(ctx, r.scheme, r.tree)
		if err != nil {
			return err
		}
		if ours = append(ours, our); b.lacks(r.peer) {
			continue
		}
		their, err := b.runHtsim(ctx, r.peer, r.tree.hosts())
		if err != nil {
			return err
		}
		theirs, ratios = append(theirs, their), append(ratios, their.cpu/our.cpu)
	}
	b.printHeading(r, b.runs)
	b.printCost("gselab", ours)
	if len(theirs) > 0 {
		b.printCost(r.peer.program, theirs)
		ratio := median(ratios)
		b.printTarget("htsim's CPU / gselab's", spread(ratios), fmt.Sprintf("at least %g x", r.ratio), ratio >= r.ratio)
	}
	b.printMemory(r, ours)
	return nil
}

// scale alternates a large fabric with a smaller one.
func (b *bench) scale(ctx context.Context, r row) error {
	var larges, smalls []cost
	var ratios []float64
	runs := (b.runs + 1) / 2
	for i := range runs {
		fmt.Fprintf(b.progress, "%s: run %d of %d\n", r.name, i+1, runs)
		large, err := b.runGselab(ctx, r.scheme, r.tree)
		if err != nil {
			return err
		}
		small, err := b.runGselab(ctx, r.scheme, r.smaller)
		if err != nil {
			return err
		}
		larges, smalls, ratios = append(larges, large), append(smalls, small), append(ratios, large.perHop/small.perHop)
	}
	b.printHeading(r, runs)
	b.printCost("gselab", larges)
	b.printCost(fmt.Sprintf("gselab at %d hosts", r.smaller.hosts()), smalls)
	b.printTarget("CPU per hop, large / small", spread(ratios), fmt.Sprintf("at most %g x", r.ratio), median(ratios) <= r.ratio)
	b.printMemory(r, larges)
	return nil
}
