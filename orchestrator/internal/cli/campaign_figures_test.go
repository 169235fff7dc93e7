package cli

import (
	"encoding/csv"
	"regexp"
	"slices"
	"strings"
	"testing"

	"gselab/orchestrator/internal/study/campaign"
)

func TestCampaignsRankTheBestFirstInUnitsThatPeopleRead(t *testing.T) {
	u := newUser(t)
	u.saves("c.yaml", `lab: {topology: {hosts_per_leaf: 2}, traffic: [{name: job, pattern: allreduce, size: 3MB}], stop: 2ms}
schemes: [{name: slow, base: roce, nic: {payload: 256}}, {name: quick, base: roce}]
seeds: 1
measures: [job.busbw_gbytes_per_s, job.offered_bytes, counters.nic.goodput_bytes]`)
	u.types("campaign c.yaml -o whole", statusDone)
	u.sees(&u.stdout, "job.busbw (GB/s)", "job.offered (MB)", "counters.nic.goodput (MB)", " 6.000 ")
	ranksQuickFirst := func(dir string, figures ...string) {
		tables, err := campaign.ReadTables(dir)
		must(t, err)
		for _, name := range figures {
			if slow, quick := tables.Points[0].Schemes[0].Figures[name], tables.Points[0].Schemes[1].Figures[name]; quick.Rank != 1 || slow.Rank != 2 {
				t.Errorf("%s: %v has rank %d, and %v rank %d", name, quick.Mean, quick.Rank, slow.Mean, slow.Rank)
			}
		}
	}
	ranksQuickFirst("whole", "job.busbw_gbytes_per_s", "job.algbw_gbytes_per_s", "job_time_ns")
	u.saves("c.yaml", strings.Replace(read(t, "c.yaml"), "2ms", "280us", 1))
	u.types("campaign c.yaml -o short", statusFailed)
	ranksQuickFirst("short", "flows_completed", "job.flows_completed", "flows_unfinished", "counters.nic.goodput_bytes")
}

func TestCampaignsRecordWhatEachSeedDrewAndGiveNoNegativeTime(t *testing.T) {
	u := newUser(t)
	u.saves("lab.yaml", `topology: {hosts_per_leaf: 4}
schemes: [roce]
traffic: [{pattern: flow, from: h0, to: h1, size: 1KB, at: 2us}]
faults: [{kind: delay, link: random, delay: 200us, at: 0ns-1us, for: 100us}]`)
	u.saves("c.yaml", "lab: lab.yaml\nseeds: 4")
	u.types("campaign c.yaml -o out", statusDone)
	if !regexp.MustCompile(`roce +[\d.]+ \(0\.0* to [\d.]+\)`).MatchString(u.stdout.String()) {
		t.Errorf("the interval should begin at zero:\n%s", &u.stdout)
	}
	for row := range strings.Lines(read(t, "out", campaign.SummaryFile)) {
		if strings.Contains(row, ",-") && !strings.Contains(row, "fault_cost_ns") {
			t.Errorf("a figure is negative: %s", row)
		}
	}
	rows, err := csv.NewReader(strings.NewReader(read(t, "out", campaign.RunsFile))).ReadAll()
	must(t, err)
	for _, row := range rows[1:] {
		u.types("run lab.yaml -o one --force --seed "+row[slices.Index(rows[0], "seed")], statusDone)
		drawn, listed := u.opens("one").Run.Faults[0], row[slices.Index(rows[0], "fault_schedule")]
		if !strings.HasPrefix(listed, "delay "+drawn.Target+" at ") || !strings.HasSuffix(listed, " for 100us") {
			t.Errorf("the run drew %s, and runs.csv has %q", drawn.Target, listed)
		}
	}
}
