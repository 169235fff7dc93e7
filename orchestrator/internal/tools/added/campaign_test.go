package added

import (
	"os"
	"strings"
	"testing"

	"gselab/orchestrator/internal/study/campaign"
	"gselab/orchestrator/internal/tools/testkit"
)

const toyCampaign = `lab:
  topology: {leaves: 2, spines: 1, hosts_per_leaf: 1}
  traffic: [{name: lone, pattern: flow, from: h0, to: h1, size: 20KB}]
schemes: [roce, {name: top, base: roce, link_recovery: tally}]
seeds: 2
`

func TestACampaignSweepsASettingAndMeasuresACounter(t *testing.T) {
	text := toyCampaign + "sweep: {toy.step: [1, 10]}\nmeasures: [counters.toy.steps, counters.port.rx_frames]\nset: {toy.mode: slow}\n"
	saves(t, "c.yaml", text)
	custom.types(t, "campaign c.yaml -o out", done)
	tables, err := campaign.ReadTables("out")
	testkit.Must(t, err)
	mean := func(point, scheme int, figure string) float64 {
		return tables.Points[point].Schemes[scheme].Figures["counters."+figure].Mean.Value
	}
	frames := mean(0, 1, "port.rx_frames")
	if frames == 0 || mean(0, 1, "toy.steps") != frames || mean(1, 1, "toy.steps") != 10*frames || mean(1, 0, "toy.steps") != 0 {
		t.Errorf("the steps do not follow the sweep:\n%s", read(t, "out/summary.csv"))
	}

	report := read(t, "out/report.html")
	testkit.Must(t, os.Remove("out/report.html"))
	stock.types(t, "report out", done)
	if read(t, "out/report.html") != report {
		t.Error("another build reports otherwise")
	}

	sees(t, custom.types(t, "campaign c.yaml -o out --dry-run", done), "0 to do")
	testkit.Must(t, os.WriteFile("c.yaml", []byte(strings.Replace(text, "slow", "fast", 1)), 0o666))
	sees(t, custom.types(t, "campaign c.yaml -o out", badInput), "results of a campaign with another lab")
}

func TestTheTunerVariesASettingForACounter(t *testing.T) {
	saves(t, "c.yaml", toyCampaign+`tune:
  trials: 4
  minimise: counters.toy.steps
  schemes:
    roce: {}
    top: {toy.step: [2, 4..5]}
`)
	sees(t, custom.types(t, "campaign c.yaml -o out", done), "toy.step=")
	sees(t, read(t, "out/tuned.csv"), "toy.step=2")
}

func TestSensitivityVariesWhatAMechanismAssumes(t *testing.T) {
	saves(t, "c.yaml", toyCampaign+"sensitivity: {draws: 2, seeds: 1}\n")
	custom.types(t, "campaign c.yaml -o out", done)
	draws := read(t, "out/draws.csv")
	if strings.Count(draws, "toy.step=5") != 1 || strings.Count(draws, "toy.step=7") != 1 {
		t.Errorf("only top has the mechanism, and should get each value once:\n%s", draws)
	}
}
