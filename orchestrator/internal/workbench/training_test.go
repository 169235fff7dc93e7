package workbench_test

import (
	"path/filepath"
	"testing"

	"gselab/orchestrator/internal/tools/browser"
	"gselab/orchestrator/internal/workbench/worker"
)

const twoStages = "topology: {hosts_per_leaf: 2}\nschemes: [roce]\ntraffic:\n"

func opensOwnLab(t *testing.T, text string) page {
	t.Helper()
	browser.Need(t)
	u := newUser(t)
	u.writes(filepath.Join(u.dir, "mine.yaml"), text)
	p := u.start().opensPage()
	p.Click("#open")
	p.Click("#own-labs button")
	p.WaitText(`[data-entry="runs/2"].shown`, "opened mine")
	return p
}

func TestAFormChangesTheNameAndTheShapeOfAModel(t *testing.T) {
	p := opensOwnLab(t, twoStages+"  - {pattern: training, model: llama3-8b, pp: 2, sequence: 8}\n")
	p.tab("Traffic")
	p.sets("traffic.0.model.name", "mixtral")
	p.hasYAML("model: mixtral, pp: 2")
	p.tab("Traffic")
	p.sets("traffic.0.model.layers", "4")
	p.hasYAML("model: {name: mixtral, layers: 4}, pp: 2")
}

func TestARunKeepsTheConfigOfItsModel(t *testing.T) {
	const config = `{"model_type": "llama", "num_hidden_layers": 2, "hidden_size": 64, "intermediate_size": 256,
		"num_attention_heads": 4, "vocab_size": 100}`
	u := newUser(t)
	u.writes(filepath.Join(u.dir, "mine.yaml"), twoStages+"  - {pattern: training, model: config.json, pp: 2}\n"+
		"  - {pattern: training, model: {name: config.json, layers: 4}, pp: 2}\n")
	u.writes(filepath.Join(u.dir, "config.json"), config)
	opened := u.start().asks("open", object{"file": "mine.yaml"})
	u.runs(object{"draft": worker.Draft{Path: opened.Path, Text: opened.Text}})
	u.writes(filepath.Join(u.dir, "config.json"), "{}")
	kept := u.asks("open", object{"entry": object{"kind": "runs", "id": "1"}})
	u.wantText("the run's lab", kept.Text, "model: input.config.json,", "model: {name: input.config.json, layers: 4}")
}

func TestAFormTellsTheLinksOfSitesFromTheOthers(t *testing.T) {
	p := opensOwnLab(t, "topology: {leaves: 1, spines: 1, hosts_per_leaf: 1, sites: 2}\nschemes: [roce]\n"+
		"traffic: [{pattern: flow, from: h0, to: h1, size: 1KB}]\n")
	p.WaitText(`summary[title="sites.link"]`, "sites.link")
}
