package main

import (
	"fmt"
	"math"
	"slices"
	"strings"
)

// The paper is Araujo et al., arXiv 2605.04333. These are two tests on its cluster D.

const (
	clusterD = `
topology: {leaves: 4, spines: 4, hosts_per_leaf: 4, link: {rate: 400Gbps}}
nic: {ack_every: 16}
`
	mrcSeeds = 5
	// fullGbps is the payload that a link carries.
	fullGbps = 400 * 4096.0 / (4096 + framing)

	mrcVictimLab = clusterD + `
stop: 10ms
traffic:
  - {name: incast, pattern: incast, from: h4-h10, to: h0, size: 8GB}
  - {name: victim, pattern: flow, from: h11, to: h1, size: 8GB}
`
	incastsReceiver, victimsReceiver = 0, 1
	// DCQCN needs longer than the others to settle.
	victimSettled, permutationSettled = "stop=60ms", "stop=12ms"
	eightQueuePairs                   = "nic.queue_pairs=8"
	// The other thresholds are those that Meta tried at 200 Gb/s. The larger buffer has them act before PFC does.
	largerBuffer = "switch.buffer=128MiB"
)

// mrcCase is a row. Its claim is what the page says of our figure: the median of the victim, or the mean of the permutation's flows.
type mrcCase struct {
	name, paper, scheme string
	changes             []string
	claim               bounds
}

var mrcVictims = []mrcCase{
	{"PFC alone", "30 to 100", pfcOnly, nil, bounds{30, 100}},
	{"DCQCN, 1 queue pair", "About 25% less", "roce", []string{victimSettled}, aQuarterLess},
	{
		"The same, marking from 0.6 to 1.2 MB", "", "roce",
		[]string{victimSettled, largerBuffer, "ecn.kmin=150KB", "ecn.kmax=300KB"}, aQuarterLess,
	},
	{
		"The same, marking at 10 MB", "", "roce",
		[]string{victimSettled, largerBuffer, "ecn.kmin=2500KB", "ecn.kmax=2500KB"}, anEighthLess,
	},
	{"DCQCN, 8 queue pairs", "Less harm on average, but 100 in some seconds", "roce", []string{victimSettled, eightQueuePairs}, unharmed},
	{"MRC", "Unharmed", "mrc", nil, unharmed},
}

var (
	aQuarterLess = bounds{0.7 * fullGbps, 0.8 * fullGbps}
	anEighthLess = bounds{0.84 * fullGbps, 0.91 * fullGbps}
	unharmed     = bounds{0.99 * fullGbps, 400}
)

func mrcVictimTable(cases []mrcCase) (table, error) {
	t := table{{"Scheme", "Paper: victim (Gb/s)", "Ours", "Our incast, in all (Gb/s)"}}
	var missed misses
	for _, c := range cases {
		r, err := runSteadily(mrcVictimLab, c.scheme, mrcSeeds, c.changes...)
		if err != nil {
			return nil, err
		}
		victim := ofEach(r, func(s steady) float64 { return s.gbps(victimsReceiver) })
		incast := ofEach(r, func(s steady) float64 { return s.gbps(incastsReceiver) })
		missed.keep(c.name, victim.median(), c.claim)
		t = append(t, []string{c.name, c.paper, victim.withRange(victim.median(), 0), incast.withRange(incast.median(), 0)})
	}
	return t, missed.err()
}

const (
	permutationFlows = 8
	// hashedGbps is the mean rate of four flows that are hashed on four links, of which they use 1 - (3/4)^4.
	hashedGbps = fullGbps * (1 - 81.0/256)
)

var (
	asHashed        = bounds{0.9 * hashedGbps, 1.1 * hashedGbps}
	mrcPermutations = []mrcCase{
		{"PFC alone, 1 queue pair", "All, a half or a third", pfcOnly, nil, asHashed},
		{"DCQCN, 1 queue pair", "The same", "roce", []string{permutationSettled}, asHashed},
		{"PFC alone, 8 queue pairs", "Little better", pfcOnly, []string{eightQueuePairs}, bounds{hashedGbps, 1.2 * hashedGbps}},
		{"DCQCN, 8 queue pairs", "Better", "roce", []string{permutationSettled, eightQueuePairs}, bounds{0.9 * fullGbps, 400}},
		{"MRC", "390 Gb/s each", "mrc", nil, bounds{0.9 * 390, 0.92 * 390}},
		{"MRC, with switches that spread it evenly", "", "mrc", []string{"schemes.mrc.load_balancing=spray"}, bounds{389, 391}},
	}
)

func mrcPermutationLab() string {
	var lab strings.Builder
	lab.WriteString(clusterD + "stop: 2ms\ntraffic:\n")
	for from := range permutationFlows {
		fmt.Fprintf(&lab, "  - {name: f%d, pattern: flow, from: h%[1]d, to: h%d, size: 8GB}\n", from, from+permutationFlows)
	}
	return lab.String()
}

func mrcPermutationTable(cases []mrcCase) (table, error) {
	t := table{{"Scheme", "Paper", "Ours (Gb/s)", "Flows with all", "A half", "A third", "Other"}}
	var missed misses
	for _, c := range cases {
		r, err := runSteadily(mrcPermutationLab(), c.scheme, mrcSeeds, c.changes...)
		if err != nil {
			return nil, err
		}
		var rates sample
		for flow := range permutationFlows {
			rates = append(rates, ofEach(r, func(s steady) float64 { return s.gbps(permutationFlows + flow) })...)
		}
		missed.keep(c.name, rates.mean(), c.claim)
		shares, others := countShares(rates)
		if c.claim == asHashed {
			missed.require(others == 0 && !slices.Contains(shares[:], 0), "%s has the shares %v, and %d others", c.name, shares, others)
		}
		row := []string{c.name, c.paper, rates.withRange(rates.mean(), 0)}
		for _, count := range append(shares[:], others) {
			row = append(row, fmt.Sprint(count))
		}
		t = append(t, row)
	}
	return t, missed.err()
}

// countShares counts the rates that are within 8% of all of a link, a half and a third.
func countShares(rates sample) (shares [3]int, others int) {
	for _, rate := range rates {
		sharers := math.Round(fullGbps / rate)
		if sharers >= 1 && sharers <= 3 && math.Abs(rate*sharers/fullGbps-1) <= 0.08 {
			shares[int(sharers)-1]++
		} else {
			others++
		}
	}
	return shares, others
}
