package main

import "fmt"

// The figures are those of DeepEP's low-latency kernels, from the legacy page of deepseek-ai/DeepEP.

const (
	// Each of a rank's 128 tokens goes to 8 experts.
	tokenCopies, hidden = 128 * 8, 7168
	// In FP8 a token has a scale of 4 bytes for each 128 values, and a header of 16. It comes back in BF16.
	dispatchBytes, combineBytes = tokenCopies * (hidden + hidden/128*4 + 16), tokenCopies * hidden * 2

	// A leaf has one rail of every server, and as many uplinks.
	deepEPLab = `
topology:
  leaves: 8
  rails: 8
  hosts_per_leaf: %[1]d
  spines: %[1]d
  link: {rate: 400Gbps}
  servers: {hosts: 8, rate: 1280Gbps}
schemes:
  - {name: static, base: infiniband, marking: none, congestion_control: none}
  - {name: adaptive, base: static, load_balancing: adaptive, loss_recovery: selective-repeat}
traffic:
  - {name: Dispatch, pattern: alltoall, size: %d, pxn: false}
  - {name: Combine, pattern: alltoall, size: %d, pxn: false, after: Dispatch}
`
)

// deepEPCase has DeepEP's times, in microseconds.
type deepEPCase struct {
	ranks             int
	dispatch, combine float64
}

var deepEPCases = []deepEPCase{{8, 77, 114}, {128, 192, 369}, {256, 194, 360}}

// What the page says of our times: how many microseconds too short they are, and of the largest cases also by what share.
var (
	deepEPGap      = bounds{25, 65}
	deepEPAdaptive = bounds{0.825, 0.895}
	deepEPStatic   = bounds{0.92, 0.98}
)

func deepEPTable(cases []deepEPCase) (table, error) {
	t := table{{"Ranks", "Phase", "DeepEP (µs)", "Ours, adaptive (µs)", "Difference", "Ours, static (µs)", "Difference"}}
	var missed misses
	for _, c := range cases {
		r, err := run(fmt.Sprintf(deepEPLab, c.ranks/8, dispatchBytes, combineBytes), 1)
		if err != nil {
			return nil, err
		}
		compare := func(phase string, theirs float64) {
			time := func(scheme string) float64 { return *r[scheme][0].Summary.Groups[phase].SpanNs / 1000 }
			adaptive, static, name := time("adaptive"), time("static"), fmt.Sprintf("%s on %d ranks", phase, c.ranks)
			missed.keep("the gap of "+name, theirs-adaptive, deepEPGap)
			if c.ranks > 8 {
				missed.keep("the ratio of adaptive "+name, adaptive/theirs, deepEPAdaptive)
				missed.keep("the ratio of static "+name, static/theirs, deepEPStatic)
			}
			t = append(t, []string{
				fmt.Sprint(c.ranks), phase, fmt.Sprint(theirs),
				fmt.Sprintf("%.0f", adaptive), difference(adaptive, theirs), fmt.Sprintf("%.0f", static), difference(static, theirs),
			})
		}
		compare("Dispatch", c.dispatch)
		compare("Combine", c.combine)
	}
	return t, missed.err()
}
