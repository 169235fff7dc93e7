package main

import (
	"fmt"
	"sync"

	"gselab/switchd/units"
)

// The ns-3 figures here were measured with HPCC's model, as docs/reference/validation.md describes.

const (
	ns3Seeds    = 5
	ns3Settings = `
nic: {payload: 1000}
switch: {buffer: 32MiB}
dcqcn: {cnp_gap: 0us}
schemes: [roce-pfc, roce]
`
	ns3IncastLab = ns3Settings + `
topology: {leaves: 1, spines: 0, hosts_per_leaf: 16, link: {rate: %dGbps}}
traffic:
  - {name: incast, pattern: incast, from: h1-h%d, to: h0, size: %dMB}
`
	ns3VictimLab = ns3Settings + `
topology: {leaves: 2, spines: 1, hosts_per_leaf: 16}
traffic:
  - {name: incast, pattern: incast, from: [h0, h17-h23], to: h16, size: 20MB}
  - {name: victim, pattern: flow, from: h1, to: h31, size: 10MB, at: 2ms}
`
)

// times are the last flow's in microseconds: with PFC alone, and with DCQCN.
type times struct{ pfc, dcqcn float64 }

func (t times) ratio() float64 { return t.dcqcn / t.pfc }

type ns3Incast struct {
	senders, megabytes, gbps int
	// sameFloor gives us ns-3's least rate, which is 1 Gb/s on any link.
	sameFloor bool
	ns3       times
}

var ns3Incasts = []ns3Incast{
	{3, 1, 100, false, times{253, 500}},
	{12, 1, 100, false, times{1000, 1384}},
	{2, 2, 100, false, times{336, 576}},
	{4, 2, 100, false, times{668, 1089}},
	{8, 2, 100, false, times{1332, 1980}},
	{15, 2, 100, false, times{2494, 3287}},
	{12, 5, 100, false, times{4984, 6075}},
	{4, 8, 100, false, times{2660, 3307}},
	{15, 8, 100, false, times{9964, 11600}},
	{2, 20, 100, false, times{3324, 3931}},
	{8, 20, 100, false, times{13284, 15284}},
	{15, 2, 25, false, times{10054, 11031}},
	{15, 2, 25, true, times{10054, 11031}},
	{8, 8, 400, false, times{1284, 2225}},
	{8, 8, 400, true, times{1284, 2225}},
}

func (c ns3Incast) String() string {
	name := fmt.Sprintf("%d × %d MB, %d Gb/s", c.senders, c.megabytes, c.gbps)
	if c.sameFloor {
		name += ", ns-3's least rate"
	}
	return name
}

// ourIncasts is in the order of ns3Incasts.
var ourIncasts = sync.OnceValues(func() (ours []times, _ error) {
	for _, c := range ns3Incasts {
		var changes []string
		if c.sameFloor {
			changes = append(changes, fmt.Sprint("dcqcn.min_rate=", 100*units.Gbps/units.Rate(c.gbps)))
		}
		r, err := run(fmt.Sprintf(ns3IncastLab, c.gbps, c.senders, c.megabytes), ns3Seeds, changes...)
		if err != nil {
			return nil, err
		}
		ours = append(ours, times{r.microseconds("roce-pfc", "incast").mean(), r.microseconds("roce", "incast").mean()})
	}
	return ours, nil
})

func ns3IncastTable() (table, error) {
	all, err := ourIncasts()
	t := table{{"Incast", "ns-3: PFC, DCQCN (µs)", "Ours: PFC, DCQCN (µs)", "ns-3's ratio", "Our ratio", "Difference"}}
	for i, ours := range all {
		c := ns3Incasts[i]
		t = append(t, []string{
			c.String(), fmt.Sprintf("%.0f, %.0f", c.ns3.pfc, c.ns3.dcqcn), fmt.Sprintf("%.0f, %.0f", ours.pfc, ours.dcqcn),
			fmt.Sprintf("%.2f", c.ns3.ratio()), fmt.Sprintf("%.2f", ours.ratio()), fmt.Sprintf("%+.1f%%", 100*(ours.ratio()/c.ns3.ratio()-1)),
		})
	}
	return t, err
}

// victimTimes are in microseconds.
type victimTimes struct{ alone, pfc, dcqcn sample }

var ourVictim = sync.OnceValues(func() (victimTimes, error) {
	alone, err := run(ns3VictimLab, 1, "traffic.incast=")
	if err != nil {
		return victimTimes{}, err
	}
	r, err := run(ns3VictimLab, ns3Seeds)
	return victimTimes{alone.microseconds("roce", "victim"), r.microseconds("roce-pfc", "victim"), r.microseconds("roce", "victim")}, err
})

func ns3VictimTable() (table, error) {
	ours, err := ourVictim()
	if err != nil {
		return nil, err
	}
	row := func(name, ns3, ns3Slowdown string, s sample) []string {
		return []string{name, ns3, s.withRange(s.mean(), 0), ns3Slowdown, fmt.Sprintf("%.1f", s.mean()/ours.alone.mean())}
	}
	return table{
		{"Victim flow", "ns-3 (µs)", "Ours (µs)", "ns-3, × alone", "Ours, × alone"},
		row("Alone", "838", "1.0", ours.alone),
		row("PFC only", "10295", "12.3", ours.pfc),
		row("DCQCN", "1076–1316", "1.3–1.6", ours.dcqcn),
	}, nil
}
