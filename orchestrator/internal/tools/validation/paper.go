package main

import (
	"fmt"
	"slices"

	"gselab/orchestrator/internal/run/results"
)

// The paper is Zhu et al., SIGCOMM 2015. Its figures here are those that its text states.

const (
	paperSeeds = 9
	pfcOnly    = "roce-pfc"
	paperDCQCN = "roce-dcqcn-paper"
)

func medianGbps(r runs, scheme, group string) string {
	s := r.gbps(scheme, group)
	return s.withRange(s.median(), 1)
}

func unfairnessTable() (table, error) {
	r, err := runBuiltIn("dcqcn-unfairness", paperSeeds)
	if err != nil {
		return nil, err
	}
	return table{
		{"Scheme", "Sender", "Paper (Gb/s)", "Ours (Gb/s)"},
		{"PFC only", "H4", "Up to 20", medianGbps(r, pfcOnly, "near")},
		{"PFC only", "H1–H3", "Always less than H4", medianGbps(r, pfcOnly, "far")},
		{"DCQCN", "H4", "An equal share", medianGbps(r, paperDCQCN, "near")},
		{"DCQCN", "H1–H3", "An equal share", medianGbps(r, paperDCQCN, "far")},
	}, nil
}

func paperVictimTable() (table, error) {
	without, err := runBuiltIn("dcqcn-victim", paperSeeds, "traffic.under-t3=")
	if err != nil {
		return nil, err
	}
	with, err := runBuiltIn("dcqcn-victim", paperSeeds)
	if err != nil {
		return nil, err
	}
	return table{
		{"Scheme", "Senders under T3", "Paper (Gb/s)", "Ours (Gb/s)"},
		{"PFC only", "0", "10", medianGbps(without, pfcOnly, "victim")},
		{"PFC only", "2", "4.5", medianGbps(with, pfcOnly, "victim")},
		{"DCQCN", "0", "Not stated; 20 is there to take", medianGbps(without, paperDCQCN, "victim")},
		{"DCQCN", "2", "As with none", medianGbps(with, paperDCQCN, "victim")},
	}, nil
}

const (
	paperPayload, framing = 1436, 82
	// The incast has settled by the first of these times, and no flow has ended by the second.
	settledNs, untilNs = 40e6, 80e6
)

func paperIncastTable() (table, error) {
	t := table{{"Senders", "Paper: total (Gb/s)", "Ours", "Paper: deepest queue (KB)", "Ours"}}
	for _, senders := range []int{2, 8, 19} {
		r, err := runBuiltIn("dcqcn-unfairness", 3, // for its switch and NICs
			"topology={leaves: 1, spines: 0, hosts_per_leaf: 20, link: {rate: 40Gbps}}",
			fmt.Sprintf("traffic=[{pattern: incast, from: h1-h%d, to: h0, size: %dMB}]", senders, 500/senders),
			fmt.Sprint("nic.payload=", paperPayload), "schemes=["+paperDCQCN+"]")
		if err != nil {
			return nil, err
		}
		total, queue := r.each(paperDCQCN, settledGbps), r.each(paperDCQCN, settledQueueKB)
		t = append(t, []string{fmt.Sprint(senders), "Over 39", total.withRange(total.median(), 1), "At most 100", queue.withRange(queue.median(), 0)})
	}
	return t, nil
}

// settled returns the bounds, as of a slice, of the samples between settledNs and untilNs.
func settled(series *results.Series) (from, to int) {
	for i, end := range series.EndNs {
		if end <= settledNs {
			from = i + 1
		}
		if end <= untilNs {
			to = i + 1
		}
	}
	return from, to
}

// settledGbps counts whole frames, with preamble and gap.
func settledGbps(run *results.Scheme) float64 {
	from, to := settled(&run.Series)
	var payload int64
	for _, bytes := range run.Series.GoodputBytes[from:to] {
		payload += bytes
	}
	wire := float64(payload) / paperPayload * (paperPayload + framing)
	return 8 * wire / (run.Series.EndNs[to-1] - run.Series.EndNs[from-1])
}

func settledQueueKB(run *results.Scheme) float64 {
	from, to := settled(&run.Series)
	return float64(slices.Max(run.Series.PeakQueueBytes[from:to])) / 1000
}
