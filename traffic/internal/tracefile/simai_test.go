package tracefile

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"gselab/switchd/units"
	"gselab/traffic/internal/program"
)

func simai(keys string, rows ...string) []byte {
	return fmt.Appendf(nil, "HYBRID_TRANSFORMER_FWD_IN_BCKWD\tmodel_parallel_NPU_group: %s\n%d\n%s", keys, len(rows),
		strings.Join(rows, "\n"))
}

const (
	denseRow  = "dense\t-1  10 ALLREDUCE 800  20 ALLGATHER 400  30 REDUCESCATTER 200  1"
	expertRow = "moe -1 0 ALLTOALL_EP 64 0 REDUCESCATTER 0 0 ALLGATHER_DP_EP 32 0"
)

func TestSimAIGroupsFollowTheDegrees(t *testing.T) {
	p, _ := load(t, "t", simai("2 ep: 2 pp: 2 all_gpus: 16", denseRow, expertRow))
	var got []string
	for _, op := range p.GraphOf(11).Ops {
		if op.Verb != program.Compute {
			got = append(got, fmt.Sprintf("%v %v %d %v", op.Kind, op.Verb, int(op.Size), p.Groups[p.GroupOf(11, &op)]))
		}
	}
	want := []string{
		"tp all-reduce 800 [10 11]", "ep all-to-all 64 [9 11]", "dp all-gather 32 [11 15]", "tp all-gather 400 [10 11]",
		"dp reduce-scatter 200 [9 11 13 15]",
	}
	if !slices.Equal(got, want) {
		t.Errorf("got %q", got)
	}
	wantWarning(t, p, "there is no pp_comm")
}

func TestOnlyWeightGradientsOverlap(t *testing.T) {
	p, step := load(t, "t", simai("2", denseRow, denseRow))
	// The update follows the four collectives that block, and the last of those that do not.
	if step != (2*60+5)*units.Nanosecond || len(p.Ranks) != testHosts {
		t.Errorf("got %v on %d ranks", step, len(p.Ranks))
	}
	wantWarning(t, p, "no all_gpus, so it runs on 8 ranks")
	g := p.Graphs[0]
	for i, op := range g.Ops {
		_, followers := g.FollowersOf(int32(i))
		blocks := slices.ContainsFunc(followers, func(f int32) bool { return g.Ops[f].Duration >= 10*units.Nanosecond })
		if op.Verb != program.Compute && blocks != (op.Kind == program.Tensor) {
			t.Errorf("%s: blocks is %v", op.Describe(), blocks)
		}
	}
}

func computeRow(name string, forward, backward int) string {
	return fmt.Sprintf("%s -1 %d NONE 0 %d NONE 0 0 NONE 0 0", name, forward, backward)
}

func TestCheckpointsRunTheForwardPassAgain(t *testing.T) {
	rows := []string{computeRow("a", 1, 0), computeRow("b", 10, 0), computeRow("c", 100, 0), computeRow("d", 1000, 0)}
	if _, step := load(t, "t", simai("1 checkpoints: 2 0 1 checkpoint_initiates: 1 3", rows...)); step != 1221*units.Nanosecond {
		t.Errorf("got %v", step)
	}
}

func pipelined(stages, batches, forward, backward int) []byte {
	batch := []string{computeRow("embedding_layer", forward, 0), computeRow("layer", 0, backward)}
	rows := slices.Concat([]string{computeRow("grad_norm", 3, 5)}, slices.Repeat(batch, batches), []string{computeRow("optimizer1", 7, 0)})
	return simai(fmt.Sprintf("2 pp: %d ga: %d all_gpus: %d pp_comm 4096.0", stages, batches, 4*stages), rows...)
}

func TestAPipelineHasItsBubbleAndItsSends(t *testing.T) {
	rapid.Check(t, func(r *rapid.T) {
		stages, batches := rapid.IntRange(1, 6).Draw(r, "pp"), rapid.IntRange(1, 8).Draw(r, "ga")
		forward, backward := rapid.IntRange(1, 99).Draw(r, "forward"), rapid.IntRange(1, 99).Draw(r, "backward")
		p, step := load(t, "t", pipelined(stages, batches, forward, backward))
		p.Alike = false
		ofAll, err := p.Rehearse()
		if want := units.Time(15+(batches+stages-1)*(forward+backward)) * units.Nanosecond; step != want || ofAll != want {
			r.Fatalf("got %v, and %v with every rank (%v); want %v", step, ofAll, err, want)
		}
		var sent units.Bytes
		for rank := range int32(len(p.Ranks)) {
			for _, op := range p.GraphOf(rank).Ops {
				if op.Verb == program.Send && op.Kind == program.Pipeline && p.Groups[p.GroupOf(rank, &op)][0] == rank {
					sent += op.Size
				}
			}
		}
		if want := units.Bytes(4 * 2 * (stages - 1) * batches * 4096); sent != want {
			r.Fatalf("sent %v, want %v", sent, want)
		}
	})
}

func TestSimAISaysWhatItLeavesOut(t *testing.T) {
	for want, file := range map[string][]byte{
		"not 2 equal micro-batches": simai("1 pp: 2 ga: 2 pp_comm: 8", denseRow, denseRow),
		"interleaves them 4 times":  simai("1 pp: 2 vpp: 4 pp_comm: 8", computeRow("embedding_layer", 1, 1)),
		"a group of one rank":       simai("1", denseRow),
		"from line 4 on is ignored": append(simai("2", denseRow), "\n"+denseRow...),
		`has "cp 2"`:                simai("2 cp: 2", denseRow),
	} {
		p, _ := load(t, "t", file)
		wantWarning(t, p, want)
	}
}

func TestSimAIIsRefusedWithItsCause(t *testing.T) {
	for want, file := range map[string][]byte{
		`policy "HYBRID_DLRM" is not read`:  []byte("HYBRID_DLRM 4\n1\n" + denseRow),
		"the tensor degree is missing":      []byte("HYBRID_TRANSFORMER\n1\n" + denseRow),
		"announces 2 rows, and there are 1": []byte("HYBRID_TRANSFORMER model_parallel_NPU_group: 1\n2\n" + denseRow),
		"a multiple of 8":                   simai("4 ep: 2 all_gpus: 12", denseRow),
		"at most 65000":                     simai("60000 pp: 60000", denseRow),
		`line 1: pp is "0"`:                 simai("4 pp: 0", denseRow),
		"line 3: a row has 12 fields":       simai("4", denseRow+" 1"),
		`no collective "ALLREDUCE_TP"`:      simai("4", strings.Replace(denseRow, "ALLREDUCE", "ALLREDUCE_TP", 1)),
		`a size in bytes is "2.000"`:        simai("4", strings.Replace(denseRow, "800", "2.000", 1)),
		"one of checkpoints at or above it": simai("4 checkpoint_initiates: 1 0", denseRow),
	} {
		wantRefusal(t, file, want)
	}
}

func FuzzSimAI(f *testing.F) {
	f.Add(simai("2 ep: 2 pp: 2 vpp: 1 ga: 1 all_gpus: 16 checkpoints: 1 0 checkpoint_initiates: 1 1", denseRow, expertRow))
	f.Add(pipelined(3, 2, 1, 2))
	f.Fuzz(checkAccepted)
}
