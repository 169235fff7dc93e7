package lab

import (
	"path/filepath"
	"strings"
	"testing"
)

const smallStep = `
topology: {leaves: 2, spines: 1, hosts_per_leaf: 2, servers: 2}
traffic: [{name: llm, pattern: training, model: llama3-8b, pp: 2, sequence: 8}]
`

func TestSetGivesKeysToAValueThatStoodForOneOfThem(t *testing.T) {
	l := mustLoad(t, smallStep, set("traffic.llm.model.layers=2", "topology.servers.delay=1us"))
	model, servers := l.file.Traffic[0].Model, l.file.Topology.Servers
	if model.Name != "llama3-8b" || model.Layers != 2 || servers.Hosts != 2 || servers.Delay.String() != "1us" {
		t.Errorf("got %+v on %+v", model, servers)
	}
	l = mustLoad(t, smallStep, set("traffic.llm.model.name=mixtral", "topology.servers.hosts=4"))
	if model, servers = l.file.Traffic[0].Model, l.file.Topology.Servers; model.Name != "mixtral" || servers.Hosts != 4 {
		t.Errorf("got %+v on %+v", model, servers)
	}
	checkRepeats(t, l)
}

func TestASlipInATrainingLabGetsOneMessageWithItsRemedy(t *testing.T) {
	wide := writeFile(t, filepath.Join(t.TempDir(), "wide.txt"), "HYBRID_TRANSFORMER model_parallel_NPU_group: 8 all_gpus: 8\n1\n"+
		"row -1 5 ALLREDUCE 64 0 NONE 0 0 NONE 0 0\n")
	for assignment, want := range map[string]string{
		"traffic.llm.seq_len=8":                           " sequence, ",
		"traffic.llm.pp.stages=2":                         "traffic.llm.pp is a single value",
		"traffic.llm.after=10us":                          "for a time use at",
		"topology.overrides=[{node: spine0, buffer: 1B}]": "1B is too small",
		"traffic.1={pattern: trace, file: all_reduce}":    "as in PREFIX.0.et",
		"traffic.1={pattern: trace, file: " + wide + "}":  "has 8 ranks, which need a host each, and there are 4; use more hosts",
	} {
		_, err := loadText(smallStep, set(assignment))
		if err == nil || !strings.Contains(err.Error(), want) || strings.Contains(err.Error(), "\n") {
			t.Errorf("%s: got %v, want only %q", assignment, err, want)
		}
	}
}
