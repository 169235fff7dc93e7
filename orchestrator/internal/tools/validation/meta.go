package main

import (
	"fmt"
	"slices"
	"strings"

	"gselab/switchd/units"
)

// The paper is Gangidi et al., SIGCOMM 2024, and the test that of its table 3.

const (
	metaLab = `
topology: {leaves: 2, spines: 16, hosts_per_leaf: 16, link: {rate: 400Gbps}}
nic: {ack_every: 16}
stop: 16ms
traffic: [{name: incast, pattern: incast, from: h16-h31, to: h0, size: 1GB}]
`
	metaSpines, metaSenders, metaSeeds = 16, 16, 3
	asNCCL                             = "traffic.incast.library=nccl"
	// Meta counted so many thousand pauses a second under perftest.
	metaToSpines, metaOnwards = 350, 183
)

// metaLoad is a way to send. Unless it is zero, inFlightMiB is the most that all senders can have under way.
type metaLoad struct {
	name        string
	inFlightMiB float64
	changes     []string
}

var (
	endless   = metaLoad{"Stream with no limit", 0, nil}
	perftest  = metaLoad{"Perftest", 128, []string{"nic.window=8MiB"}}
	uncleared = metaLoad{"Gather without clear-to-send", 0, []string{asNCCL, "traffic.incast.nccl={clear_to_send: false}"}}
	gather    = metaLoad{"Gather", 16, []string{asNCCL}}
)

// reach is how many hops back the pauses go.
type reach int

const (
	nowhere reach = iota
	toSpines
	toSendersLeaf
	toSenders
)

// metaCase is a row, with the reach that the page claims for it.
type metaCase struct {
	metaLoad
	leafMiB, spineMiB int
	reach             reach
}

var metaCases = []metaCase{
	{gather, 128, 1024, nowhere},
	{gather, 64, 1024, nowhere},
	{gather, 32, 1024, toSpines},
	{uncleared, 128, 1024, toSenders},
	{uncleared, 128, 128, toSenders},
	{perftest, 128, 1024, toSpines},
	{perftest, 128, 128, toSendersLeaf},
	{perftest, 64, 128, toSendersLeaf},
	{endless, 128, 1024, toSenders},
}

func (c metaCase) run() ([]steady, error) {
	spines := make([]string, metaSpines)
	for i := range spines {
		spines[i] = fmt.Sprintf("{node: spine%d, buffer: %dMiB}", i, c.spineMiB)
	}
	buffers := []string{fmt.Sprintf("switch.buffer=%dMiB", c.leafMiB), "topology.overrides=[" + strings.Join(spines, ", ") + "]"}
	return runSteadily(metaLab, pfcOnly, metaSeeds, append(buffers, c.changes...)...)
}

func sendersPausedPercent(s steady) float64 {
	var shares sample
	for sender := range metaSenders {
		shares = append(shares, s.pausedShare(metaSenders+sender))
	}
	return 100 * shares.mean()
}

func metaTable(cases []metaCase) (table, error) {
	t := table{
		{
			"Traffic", "Leaf, spine (MiB)", "Leaf to spines (1,000/s)", "Spines to leaf (1,000/s)",
			"Senders paused (%)", "Receiver's queue (MiB)",
		},
		{"**Meta: gather**", "Not given", "0", "0", "0", "Not given"},
		{"**Meta: perftest**", "Not given", fmt.Sprint(metaToSpines), fmt.Sprint(metaOnwards), "10", "Not given"},
	}
	var missed misses
	for _, c := range cases {
		r, err := c.run()
		if err != nil {
			return nil, err
		}
		hops := []sample{
			ofEach(r, func(s steady) float64 { return s.pausesPerSecond("leaf0", "spine") / 1000 }),
			ofEach(r, func(s steady) float64 { return s.pausesPerSecond("spine", "leaf1") / 1000 }),
			ofEach(r, sendersPausedPercent),
		}
		queue := ofEach(r, func(s steady) float64 { return float64(s.peakQueueTo("h0")) / float64(units.MiB) })
		row := []string{c.name, fmt.Sprintf("%d, %d", c.leafMiB, c.spineMiB)}
		for _, figure := range append(hops, queue) {
			row = append(row, figure.withRange(figure.median(), 0))
		}
		t = append(t, row)
		c.hold(hops, queue, &missed)
		goodput := ofEach(r, func(s steady) float64 { return s.gbps(0) })
		missed.keep(c.title()+": the goodput", slices.Min(goodput), unharmed)
	}
	return t, missed.err()
}

func (c metaCase) title() string {
	return fmt.Sprintf("%s with %d and %d MiB", c.name, c.leafMiB, c.spineMiB)
}

// hold takes the pauses of each hop, from the receiver's leaf back.
func (c metaCase) hold(hops []sample, queueMiB sample, missed *misses) {
	for hop, pauses := range hops {
		missed.require((pauses.median() > 0) == (reach(hop) < c.reach), "%s has %.0f at hop %d", c.title(), pauses.median(), hop+1)
	}
	if c.name == perftest.name {
		missed.keep(c.title()+": the pauses to the spines", hops[0].median(), bounds{1.5 * metaToSpines, 2.5 * metaToSpines})
		missed.keep(c.title()+": the pauses onwards", hops[1].median(), bounds{0, metaOnwards / 2.0})
	}
	switch {
	case c.reach == nowhere:
		missed.keep(c.title()+": the queue", queueMiB.median(), bounds{0.97 * c.inFlightMiB, 1.03 * c.inFlightMiB})
	case c.name == endless.name:
		const waiting = 100 * (metaSenders - 1.0) / metaSenders
		missed.keep(c.title()+": the senders' pauses", hops[toSenders-1].median(), bounds{waiting - 1, waiting + 1})
	}
}
