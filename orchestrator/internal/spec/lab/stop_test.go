package lab

import (
	"testing"

	"gselab/switchd/units"
)

func TestTheDefaultStopLeavesTimeForRatesAndForWhatComesAfter(t *testing.T) {
	// At 8 Mb/s a megabyte takes a second, and at 100 Gb/s 12.5 GB do.
	const short = "{name: a, pattern: flow, from: h0, to: h1, size: 1KB}, "
	for traffic, seconds := range map[string]units.Time{
		"{pattern: flow, from: h0, to: h1, size: 25GB}":                                                     1,
		"{pattern: flow, from: h0, to: h1, size: 2MB, rate: 8Mbps}":                                         41,
		"{pattern: allgather, ranks: h0-h1, size: 4MB, rate: 8Mbps, nccl: {channels: 1}}":                   41,
		"{pattern: allgather, ranks: h0-h1, size: 4MB, rate: 8Mbps, nccl: {channels: 2}}":                   21,
		short + "{pattern: incast, from: h1-h2, to: h0, size: 12.5GB, after: a, at: 1s}":                    61,
		short + "{pattern: allgather, size: 4KB, iterations: 3, compute: 1s, after: a}":                     61,
		"{name: a, pattern: flow, from: h0, to: h1, size: 25GB}, {pattern: allgather, size: 4KB, after: a}": 41,
		"{pattern: flow, from: h0, to: h1, size: 1000GB, rate: 1Mbps}":                                      240,
	} {
		text := "topology: {leaves: 2, spines: 1, hosts_per_leaf: 2, link: {rate: 100Gbps}}\ntraffic: [" + traffic + "]"
		l, err := LoadText("stop.yaml", []byte(text), Overrides{})
		if err != nil {
			t.Fatal(err)
		}
		if l.file.Stop != seconds*units.Second {
			t.Errorf("%s stops at %v, not after %d s", traffic, l.file.Stop, seconds)
		}
	}
}
