package main

import "fmt"

// The figures are Stas Bekman's, from network/README.md in stas00/ml-engineering at 744d01e.

const ringLab = `
topology: {leaves: 8, rails: 8, hosts_per_leaf: 4, spines: 4, link: {rate: 400Gbps}, servers: {hosts: 8, rate: 7200Gbps}}
schemes: [roce-spray]
nic: {ack_every: 16}
traffic: [{name: ring, pattern: allreduce, library: nccl, size: %dMiB}]
`

// ringCase has the measured bus bandwidth, in GB/s, and what the page says of ours over that.
type ringCase struct {
	mebibytes int
	busBW     float64
	ratio     bounds
}

var ringCases = []ringCase{
	{1, 5.37, bounds{5, 6}},
	{16, 64.43, bounds{5, 6}},
	{64, 156.74, bounds{2, 3}},
	{256, 229.09, bounds{1.5, 2}},
	{1024, 361.99, bounds{1, 1.1}},
}

func ringTable(cases []ringCase) (table, error) {
	t := table{{"Size (MiB)", "Measured (GB/s)", "Ours", "Ratio"}}
	var missed misses
	for _, c := range cases {
		r, err := run(fmt.Sprintf(ringLab, c.mebibytes), 1)
		if err != nil {
			return nil, err
		}
		ours := *r["roce-spray"][0].Summary.Groups["ring"].BusBW
		missed.keep(fmt.Sprintf("the ratio at %d MiB", c.mebibytes), ours/c.busBW, c.ratio)
		t = append(t, []string{fmt.Sprint(c.mebibytes), fmt.Sprint(c.busBW), fmt.Sprintf("%.1f", ours), fmt.Sprintf("%.2f", ours/c.busBW)})
	}
	return t, missed.err()
}
