package results_test

import (
	"fmt"
	"testing"

	"gselab/orchestrator/internal/engine"
	"gselab/orchestrator/internal/run/ideal"
	"gselab/orchestrator/internal/run/results"
	"gselab/orchestrator/internal/spec/lab"
	"gselab/switchd/units"
	"gselab/traffic"
)

// BenchmarkMessages plays training jobs without packets, from their ranks to the record and collectives.csv.
// One kind of job has hardly anything but messages on the fabric, and the other only transfers in servers.
// A message's time includes its clear-to-send, and a transfer's its operation and the compute before it.
func BenchmarkMessages(b *testing.B) {
	for _, ranks := range []int{1024, 16384} {
		b.Run(fmt.Sprint("fabric/", ranks), func(b *testing.B) {
			benchmarkEntry(b, ranks, fmt.Sprintf("dp: 32, jobs: %d, model: {name: llama3-70b, layers: 1, vocabulary: 1000}", ranks/256))
		})
		b.Run(fmt.Sprint("servers/", ranks), func(b *testing.B) {
			benchmarkEntry(b, ranks, fmt.Sprintf("jobs: %d, model: {name: llama3-70b, layers: 20}", ranks/8))
		})
	}
}

func benchmarkEntry(b *testing.B, ranks int, keys string) {
	text := fmt.Sprintf(`
topology: {leaves: %d, spines: 4, hosts_per_leaf: 32, rails: 8, link: {rate: 400Gbps}, servers: {hosts: 8}}
traffic: [{pattern: training, tp: 8, sequence: 8192, %s}]`, ranks/32, keys)
	l, err := lab.LoadText("messages", []byte(text), lab.Overrides{Schemes: []string{"uet"}})
	if err != nil {
		b.Fatal(err)
	}
	plan, err := l.Plan("uet")
	if err != nil {
		b.Fatal(err)
	}
	times, _, _ := ideal.OfPlan(plan)
	messages := 0
	b.ReportAllocs()
	for b.Loop() {
		messages += playToTheEnd(b, plan, times)
	}
	b.ReportMetric(float64(b.Elapsed().Nanoseconds())/float64(messages), "ns/message")
}

// playToTheEnd returns the number of messages.
func playToTheEnd(b *testing.B, plan *engine.Plan, times []units.Time) int {
	record := results.Record{
		Plan: plan, Ideal: times, Endings: make([]results.Ending, len(plan.Flows)), Jobs: traffic.NewFollower(plan.Programs, false),
	}
	rows, err := results.NewCollectiveWriter(b.TempDir(), plan)
	if err != nil {
		b.Fatal(err)
	}
	hosts := newStandIn(plan)
	for !record.Jobs.Done() && record.End < plan.Stop {
		state := hosts.advance(record.End + 2*units.Millisecond)
		for _, posted := range state.Posted {
			record.Note(posted, false)
		}
		for _, outcome := range state.Outcomes {
			record.Note(outcome, true)
		}
		record.Jobs.Take(state.Marks, rows.Write)
		record.End = hosts.now
	}
	if err := rows.Close(nil); err != nil || !record.Jobs.Done() {
		b.Fatalf("the jobs had not ended at %v, or their rows were not written: %v", record.End, err)
	}
	return hosts.messages + hosts.transfers
}
