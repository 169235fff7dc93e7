package tracefile

import (
	"cmp"
	"errors"
	"fmt"
	"math"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"gselab/switchd/units"
	"gselab/traffic/internal/program"
)

const (
	maxRows   = 1_000_000
	rowFields = 12
)

var (
	transformerPolicies = []string{"HYBRID_TRANSFORMER_FWD_IN_BCKWD", "HYBRID_TRANSFORMER"}
	// otherPolicies are recognised only to be refused, like the rest of those that start with HYBRID_.
	otherPolicies = []string{"DATA", "MODEL", "MICRO", "DISTRIBUTED_INFERENCE"}

	simaiVerbs = map[string]program.Verb{
		"ALLREDUCE": program.AllReduce, "ALLGATHER": program.AllGather, "REDUCESCATTER": program.ReduceScatter,
		"ALLTOALL": program.AllToAll, "BROADCAST": program.Broadcast,
	}
	// decimal allows what Python prints for a whole float, but not 2.000, which may be two thousand.
	decimal = regexp.MustCompile(`^\d+(\.0|(\.\d+)?[eE]\+?\d+)?$`)
)

// The passes of a row.
const (
	forward = iota
	inputGradient
	weightGradient
	passes
)

// The slots of a rank's groups. Those of the pipeline follow.
const (
	tensorSlot = iota
	dataSlot
	expertSlot
	expertDataSlot
	collectiveSlots
)

// workload is a file of SimAI. Its rows are what one stage of the pipeline does, in all micro-batches.
type workload struct {
	// gpus is zero if the file does not say.
	tp, ep, pp, vpp, microbatches, gpus int
	activations                         units.Bytes
	// Before its input gradient, a row that recomputes runs the forward pass again from the last checkpoint.
	checkpoints, recomputes []int
	rows                    []row
	unknownKeys             []string
}

type row struct {
	name   string
	line   int
	passes [passes]pass
	// update follows each of the row's collectives.
	update units.Time
}

// pass computes, and then runs a collective unless its verb is Compute.
type pass struct {
	compute units.Time
	verb    program.Verb
	slot    int32
	size    units.Bytes
}

type simaiReader struct {
	*lines
	workload
	// problem is the first of those in numbers.
	problem error
}

func readSimAI(text *lines, hosts int) (*program.Program, error) {
	r := &simaiReader{lines: text, workload: workload{tp: 1, ep: 1, pp: 1, vpp: 1, microbatches: 1}}
	r.next()
	if err := r.readHeader(); err != nil {
		return nil, err
	}
	if !r.next() || len(r.words) != 1 {
		return nil, cmp.Or(r.err, r.errorf("the number of rows is missing; write it alone on the line after the first"))
	}
	count, countLine := r.whole(r.words[0], "the number of rows", 1, maxRows), r.number
	for len(r.rows) < count && r.problem == nil && r.next() {
		r.readRow()
	}
	if err := cmp.Or(r.problem, r.err); err != nil {
		return nil, err
	}
	if len(r.rows) < count {
		return nil, fmt.Errorf("line %d announces %d rows, and there are %d; correct it, or copy the whole file", countLine, count,
			len(r.rows))
	}
	if err := r.checkRecomputing(); err != nil {
		return nil, err
	}
	p, err := r.step(hosts)
	if err != nil {
		return nil, err
	}
	if r.next() {
		warnf(p, "line %d announces %d rows, so all from line %d on is ignored, as in SimAI", countLine, count, r.number)
	}
	if r.unknownKeys != nil {
		warnf(p, "the first line has %.80q, which is ignored", strings.Join(r.unknownKeys, " "))
	}
	return p, r.err
}

func (r *simaiReader) failf(format string, args ...any) {
	r.problem = cmp.Or(r.problem, r.errorf(format, args...))
}

func parseDecimal(word string) float64 {
	value, err := strconv.ParseFloat(word, 64)
	if err != nil || !decimal.MatchString(word) {
		return math.NaN()
	}
	return value
}

func (r *simaiReader) whole(word, what string, least, most int) int {
	value := parseDecimal(word)
	if !(value >= float64(least) && value <= float64(most)) || value != math.Trunc(value) {
		r.failf("%s is %.40q; write a whole number from %d to %d", what, word, least, most)
		return least
	}
	return int(value)
}

func (r *simaiReader) bytes(word string) units.Bytes {
	return units.Bytes(r.whole(word, "a size in bytes", 0, int(maxSize)))
}

func (r *simaiReader) time(word string) units.Time {
	return units.Time(r.whole(word, "a time in ns", 0, int(maxNanoseconds))) * units.Nanosecond
}

func (r *simaiReader) readHeader() error {
	if !slices.Contains(transformerPolicies, strings.ToUpper(r.words[0])) {
		return r.errorf("SimAI's policy %.40q is not read; use %s", r.words[0], strings.Join(transformerPolicies, " or "))
	}
	words := slices.DeleteFunc(r.words[1:], func(word string) bool { return word == ":" })
	take := func() (word string) {
		if len(words) > 0 {
			word, words = words[0], words[1:]
		}
		return word
	}
	degrees := map[string]*int{"model_parallel_npu_group": &r.tp, "ep": &r.ep, "pp": &r.pp, "all_gpus": &r.gpus}
	counts := map[string]*int{"vpp": &r.vpp, "ga": &r.microbatches}
	lists := map[string]*[]int{"checkpoints": &r.checkpoints, "checkpoint_initiates": &r.recomputes}
	hasTensor := false
	for len(words) > 0 && r.problem == nil {
		written := take()
		switch key := strings.ToLower(written); {
		case degrees[key] != nil:
			*degrees[key] = r.whole(take(), written, 1, maxRanks)
			hasTensor = hasTensor || degrees[key] == &r.tp
		case counts[key] != nil:
			*counts[key] = max(1, r.whole(take(), written, 0, maxRows))
		case lists[key] != nil:
			for range r.whole(take(), "the count of "+written, 0, len(r.words)) {
				*lists[key] = append(*lists[key], r.whole(take(), "a row of "+written, 0, maxRows))
			}
			slices.Sort(*lists[key])
		case key == "pp_comm":
			r.activations = r.bytes(take())
		default:
			r.unknownKeys = append(r.unknownKeys, written)
		}
	}
	if !hasTensor {
		r.failf("the tensor degree is missing; add it, as in model_parallel_NPU_group: 8")
	}
	return r.problem
}

func (r *simaiReader) readRow() {
	words := r.words
	if len(words) != rowFields {
		r.failf("a row has %d fields between blanks, and this has %d; "+
			"write a name, -1, then a time, a collective and a size for each of three passes, and the update time", rowFields, len(words))
		return
	}
	made := row{name: shortName(words[0]), line: r.number, update: r.time(words[rowFields-1])}
	for i := range made.passes {
		fields, p := words[2+3*i:], &made.passes[i]
		p.compute, p.size = r.time(fields[0]), r.bytes(fields[2])
		if i == weightGradient {
			p.slot = dataSlot
		}
		r.readCollective(p, fields[1])
	}
	r.rows = append(r.rows, made)
}

func (r *simaiReader) readCollective(p *pass, word string) {
	name, group, _ := strings.Cut(strings.ToUpper(word), "_")
	verb, known := simaiVerbs[name]
	switch {
	case name == "NONE" && group == "":
	case known && group == "":
	case known && group == "EP":
		p.slot = expertSlot
	case known && group == "DP_EP":
		p.slot = expertDataSlot
	default:
		r.failf("there is no collective %.40q; write NONE, or ALLREDUCE, ALLGATHER, REDUCESCATTER, ALLTOALL or BROADCAST, "+
			"which may end in _EP or _DP_EP", word)
	}
	p.verb = verb
}

func (w *workload) checkRecomputing() error {
	if len(w.recomputes) == 0 {
		return nil
	}
	if len(w.checkpoints) == 0 || w.checkpoints[0] > w.recomputes[0] || w.recomputes[len(w.recomputes)-1] >= len(w.rows) {
		return errors.New("each of checkpoint_initiates must be a row, counted from 0, with one of checkpoints at or above it; " +
			"correct them")
	}
	return nil
}
