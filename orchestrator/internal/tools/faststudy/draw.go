package main

import (
	"fmt"
	"math/rand/v2"
	"strings"
)

// kinds are drawn in turn, so that any eight labs in a row have one of each.
var kinds = []struct {
	name string
	draw func(*drawing)
}{
	{"ring", func(d *drawing) { d.collective("allreduce", "plain") }},
	{"nccl", func(d *drawing) { d.collective(pick(d, "allreduce", "allgather", "reducescatter"), "nccl") }},
	{"alltoall", func(d *drawing) { d.collective("alltoall", pick(d, "plain", "nccl")) }},
	{"two-jobs", (*drawing).twoJobs},
	{"ring-fault", func(d *drawing) {
		d.collective("allreduce", pick(d, "plain", "nccl"))
		d.fault(d.millisecondsFor(1))
	}},
	{"dense", func(d *drawing) { d.training("") }},
	{"experts", func(d *drawing) { d.training(", experts: 8, top_k: 2") }},
	{"step-fault", func(d *drawing) {
		d.training("")
		d.entry("{name: save, pattern: incast, from: h8-h31/8, to: h0, size: 256MB, at: %dms}", 5+d.IntN(40))
		d.fault(60)
	}},
}

// drawing is a lab that is being drawn.
type drawing struct {
	*rand.Rand
	gbps, leaves, spines, inServer int
	traffic, faults                []string
}

const hosts = 32

var schemes = []string{"gse", "roce", "roce-multiqp", "roce-spray", "uet"}

func pick[T any](d *drawing, choices ...T) T { return choices[d.IntN(len(choices))] }

// drawLab returns the name and the text of a seed's lab with this number.
func drawLab(seed uint64, number int) (name, text string) {
	d := &drawing{Rand: rand.New(rand.NewPCG(seed, uint64(number)))}
	d.gbps, d.leaves = pick(d, 100, 200, 400, 400), pick(d, 4, 8)
	oversubscription := pick(d, 1, 2)
	d.spines = hosts / d.leaves / oversubscription
	kind := kinds[number%len(kinds)]
	kind.draw(d)

	name = fmt.Sprintf("%s-%d", kind.name, number)
	var lab strings.Builder
	fmt.Fprintf(&lab, "name: %s\ndescription: %d Gb/s, %d to 1\nseed: %d\nstop: 20s\n", name, d.gbps, oversubscription, 1+d.IntN(1000))
	fmt.Fprintf(&lab, "topology:\n  leaves: %d\n  spines: %d\n  hosts_per_leaf: %d\n", d.leaves, d.spines, hosts/d.leaves)
	fmt.Fprintf(&lab, "  link: {rate: %dGbps, delay: %s}\n", d.gbps, pick(d, "250ns", "500ns", "1us", "2us"))
	if d.inServer > 0 {
		fmt.Fprintf(&lab, "  servers: {hosts: %d, rate: 3600Gbps, delay: 500ns}\n", d.inServer)
	}
	fmt.Fprintf(&lab, "schemes: [%s]\ntraffic:\n%s", strings.Join(schemes, ", "), strings.Join(d.traffic, ""))
	if len(d.faults) > 0 {
		fmt.Fprintf(&lab, "faults:\n%s", strings.Join(d.faults, ""))
	}
	return name, lab.String()
}

func (d *drawing) entry(format string, args ...any) {
	d.traffic = append(d.traffic, "  - "+fmt.Sprintf(format, args...)+"\n")
}

// millisecondsFor returns how long a host's link takes for so many GiB.
func (d *drawing) millisecondsFor(gibibytes float64) float64 {
	return gibibytes * 8590 / float64(d.gbps)
}

func (d *drawing) collective(pattern, library string) {
	d.entry("{name: job, pattern: %s, size: 1GiB, ranks: %d, placement: %s, library: %s}",
		pattern, pick(d, 12, 16, 24, 32), pick(d, "packed", "random", "rail"), library)
}

func (d *drawing) twoJobs() {
	d.entry("{name: job, pattern: allreduce, size: 1GiB, ranks: 8, hosts: h0-h31/2, placement: random, library: %s}", pick(d, "plain", "nccl"))
	d.entry("{name: other, pattern: %s, size: %dMiB, ranks: 8, hosts: h1-h31/2, placement: random, at: %.0fus}",
		pick(d, "allgather", "alltoall"), pick(d, 512, 1024), 1000*d.Float64()*d.millisecondsFor(0.5))
}

func (d *drawing) training(experts string) {
	d.inServer = 4
	degrees := pick(d, "tp: 4, pp: 2, dp: 4", "tp: 2, pp: 4, dp: 4", "tp: 4, dp: 8", "tp: 2, pp: 2, dp: 8, zero: 1")
	layers, hidden := 8, 4096
	if experts != "" {
		degrees, layers, hidden = pick(d, "tp: 4, dp: 8, ep: 8", "tp: 2, pp: 2, dp: 8, ep: 4"), 4, 2048
	}
	d.entry("{name: job, pattern: training, model: {layers: %d, hidden: %d, ffn: %d, heads: 16, kv_heads: 8, vocabulary: 32000%s}, "+
		"%s, sequence: 4096, microbatches: %d}", layers, hidden, 1024*layers, experts, degrees, pick(d, 8, 16))
}

// fault adds one that begins within so many milliseconds.
func (d *drawing) fault(within float64) {
	link := fmt.Sprintf("link: leaf%d-spine%d", d.IntN(d.leaves), d.IntN(d.spines))
	length := fmt.Sprintf("for: %.0fus", 1000*within*(0.1+d.Float64()/2))
	what := pick(d,
		"kind: link-down, "+link,
		"kind: link-down, "+link+", "+length,
		fmt.Sprintf("kind: slow-link, rate: %dGbps, %s, %s", d.gbps/4, link, length),
		fmt.Sprintf("kind: node-down, node: spine%d, %s", d.IntN(d.spines), length),
		"kind: loss, rate: 0.1%, for: 1ms, "+link,
	)
	d.faults = append(d.faults, fmt.Sprintf("  - {at: %.0fus, %s}\n", 1000*within*(0.1+0.9*d.Float64()), what))
}
