package orchestrator_test

import (
	"encoding/json"
	"fmt"
	"maps"
	"math"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"gselab/orchestrator"
	"gselab/orchestrator/internal/tools/testkit"
)

// narrow has 4 layers of 196,864 parameters, and 131,200 beside them.
const (
	narrow           = "{layers: 4, hidden: 128, ffn: 384, heads: 4, kv_heads: 2, vocabulary: 512}"
	narrowParameters = 4*(2*128*128+2*128*64+3*128*384+2*128) + 2*512*128 + 128
)

type trainingStep struct {
	StepTimeNs  float64            `json:"step_time_ns"`
	ExposedNs   float64            `json:"exposed_communication_ns"`
	BytesByKind map[string]float64 `json:"bytes_by_kind"`
	counters    map[string]float64
}

// train runs a lab of one scheme and one entry, and reads the step from its stored summary.
func train(t *testing.T, scheme, topology, keys string) trainingStep {
	t.Helper()
	text := fmt.Sprintf("topology: %s\nschemes: [%s]\ntraffic: [{pattern: training, %s}]\nstop: 100s\n", topology, scheme, keys)
	dir := filepath.Join(t.TempDir(), "out")
	got, err := parse(t, text, orchestrator.Overrides{}).Run(t.Context(), orchestrator.RunOptions{Dir: dir})
	testkit.Must(t, err)
	data, err := os.ReadFile(filepath.Join(dir, scheme, "summary.json"))
	testkit.Must(t, err)
	var summary struct{ Groups map[string]trainingStep }
	testkit.Must(t, json.Unmarshal(data, &summary))
	step := summary.Groups["training"]
	if !got.Schemes[0].Valid || step.StepTimeNs == 0 {
		t.Fatalf("the step did not end well: %s", data)
	}
	step.counters = got.Schemes[0].Counters
	maps.DeleteFunc(step.BytesByKind, func(_ string, bytes float64) bool { return bytes == 0 })
	return step
}

func TestOnAFastNetworkAStepIsComputeAndTheBubble(t *testing.T) {
	const (
		topology        = "{leaves: 4, spines: 2, hosts_per_leaf: 4, link: {rate: 800Gbps, delay: 100ns}}"
		tp, pp, dp, m   = 2, 4, 2, 6
		sequence, flops = 64, 0.02e12 / 2
		activations     = sequence * 128 * 2
	)
	compute := 1e9 * m * sequence * (6*narrowParameters + 12*4*128*sequence) / (tp * pp * flops)
	bytes := map[string]float64{
		"tp": dp * 4 * m * 4 * 2 * (tp - 1) * activations,
		"pp": dp * (pp - 1) * m * 2 * activations,
		"dp": 2 * (dp - 1) * 2 * narrowParameters,
	}
	for _, scheme := range []string{"gse", "roce", "uet"} {
		step := train(t, scheme, topology, "model: "+narrow+", tp: 2, pp: 4, dp: 2, microbatches: 6, sequence: 64, tflops: 0.02, steps: 2")
		if want := compute * (m + pp - 1) / m; step.StepTimeNs < want || step.StepTimeNs > 1.01*want {
			t.Errorf("under %s a step takes %.0f ns, want %.0f", scheme, step.StepTimeNs, want)
		}
		if !maps.Equal(step.BytesByKind, bytes) {
			t.Errorf("under %s the bytes are %v, want %v", scheme, step.BytesByKind, bytes)
		}
	}
}

// The first of two stages has two micro-batches under way, so each pair of them waits for one crossing each way.
func TestASlowLinkBetweenStagesDelaysTheStepByItsCrossings(t *testing.T) {
	const (
		topology   = "{leaves: 2, spines: 1, hosts_per_leaf: 1, link: {rate: 800Gbps}, overrides: [{link: leaf0-spine0, rate: %s}]}"
		crossingNs = 2048 * 128 * 2 * 8 * (1/10. - 1/800.)
		// A frame of 4,096 message bytes has 82 more on the wire.
		onTheWire = (4096 + 82) / 4096.
	)
	for microbatches, crossings := range map[int]float64{1: 2, 2: 2, 5: 6} {
		keys := fmt.Sprintf("model: %s, pp: 2, microbatches: %d, sequence: 2048, tflops: 5", narrow, microbatches)
		fast, slow := train(t, "roce-pfc", fmt.Sprintf(topology, "800Gbps"), keys), train(t, "roce-pfc", fmt.Sprintf(topology, "10Gbps"), keys)
		if got, want := slow.StepTimeNs-fast.StepTimeNs, crossings*crossingNs*onTheWire; math.Abs(got/want-1) > 0.02 {
			t.Errorf("%d micro-batches are delayed by %.0f ns, want %.0f", microbatches, got, want)
		}
	}
}

func TestTensorTrafficInsideAServerStaysOffTheFabric(t *testing.T) {
	const (
		fabric = "{leaves: 4, spines: 1, hosts_per_leaf: 2, rails: 4%s}"
		keys   = "model: " + narrow + ", tp: 4, sequence: 1024"
		bytes  = 4 * 4 * 2 * 3 * 1024 * 128 * 2
	)
	inside := train(t, "roce", fmt.Sprintf(fabric, ", servers: {hosts: 4, rate: 100Gbps, delay: 1ns}"), keys)
	outside := train(t, "roce", fmt.Sprintf(fabric, ""), keys)
	if inside.counters[dataFrames] != 0 || outside.counters[dataFrames] < bytes/4096 {
		t.Errorf("ports sent %v packets with servers, and %v without", inside.counters[dataFrames], outside.counters[dataFrames])
	}
	if want := bytes / 4 * 8 / 100.; inside.BytesByKind["tp"] != bytes || math.Abs(inside.ExposedNs/want-1) > 0.01 {
		t.Errorf("%v bytes took %.0f ns, want %d in %.0f", inside.BytesByKind, inside.ExposedNs, bytes, want)
	}
}

const dataFrames = "port.tx_data_packets"

func TestAStoredLabTrainsTheSameModel(t *testing.T) {
	t.Chdir(t.TempDir())
	testkit.Must(t, os.WriteFile("config.json", []byte(`{"model_type": "llama", "num_hidden_layers": 2, "hidden_size": 64,
		"intermediate_size": 256, "num_attention_heads": 4, "vocab_size": 100}`), 0o666))
	var entries []string
	for _, model := range []string{"config.json", "{name: config.json, layers: 3}", narrow, "Llama3-8B"} {
		entries = append(entries, "{pattern: training, pp: 2, sequence: 8, sequence_parallel: false, model: "+model+"}")
	}
	text := "topology: {hosts_per_leaf: 2}\nschemes: [roce]\ntraffic: [" + strings.Join(entries, ", ") + "]\n"
	_, err := parse(t, text, orchestrator.Overrides{}).Run(t.Context(), orchestrator.RunOptions{Dir: "first"})
	testkit.Must(t, err)
	testkit.Must(t, os.Remove("config.json"))

	stored, err := orchestrator.Load("first/lab.yaml", orchestrator.Overrides{})
	testkit.Must(t, err)
	_, err = stored.Run(t.Context(), orchestrator.RunOptions{Dir: "again"})
	testkit.Must(t, err)
	for _, name := range []string{"lab.yaml", "input.config.json", "roce/summary.json"} {
		first, err := os.ReadFile(filepath.Join("first", name))
		testkit.Must(t, err)
		if again, _ := os.ReadFile(filepath.Join("again", name)); string(again) != string(first) {
			t.Errorf("%s is now:\n%s\nand was:\n%s", name, again, first)
		}
	}
}
