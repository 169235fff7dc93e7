// Package tracefile turns the workloads of other simulators into programs.
//
//	tracefile.go      the format is recognised from the content
//	gather.go         the files of a trace become one archive
//	unpack.go         gzip and tar
//	text.go           the lines of the two text formats
//	goal.go           GOAL
//	chakra_wire.go    Chakra's protocol buffers
//	chakra_groups.go  its process groups
//	chakra_order.go   its dependencies
//	chakra.go         its nodes become operations
//	draft.go          the program of GOAL or Chakra is put together
//	match.go          its sends find their receives
//	simai.go          SimAI's header and rows
//	simai_step.go     its rows become a step
package tracefile

import (
	"errors"
	"fmt"
	"slices"
	"strings"
	"unicode"

	"gselab/switchd/device"
	"gselab/switchd/units"
	"gselab/traffic/internal/program"
	"gselab/traffic/internal/sizes"
	"gselab/traffic/internal/table"
)

const (
	maxRanks        = device.MaxNodes
	maxDependencies = 5 * program.MaxOps
	maxSize         = sizes.Max
	maxNanoseconds  = int64(units.MaxTime / units.Nanosecond)
	// maxName is how much of a label or a name an operation keeps.
	maxName = 56
)

// Trace is what a file holds.
type Trace struct {
	*program.Program
	// UsesNCCL says that the format's own simulator cuts collectives as NCCL does.
	UsesNCCL bool
	// UsesFLOPS says that it has nodes whose time comes from Options.FLOPS.
	UsesFLOPS bool
}

var errUnknown = errors.New(`no trace is recognised: GOAL is text that starts with "num_ranks", a workload of SimAI starts with ` +
	`"HYBRID_TRANSFORMER", and Chakra's files are protocol buffers, named PREFIX.RANK.et`)

// Options are what a file may not say itself.
type Options struct {
	// Hosts is the most ranks for a workload that does not give their number.
	Hosts int
	// FLOPS is the rate of a node that has a count of operations and no time. It is zero if the user gave none.
	FLOPS float64
}

// Parse reads a trace in whichever format its content shows.
func Parse(name string, data []byte, options Options) (*Trace, error) {
	files, err := unpack(file{name, data})
	if err != nil {
		return nil, err
	}
	if slices.ContainsFunc(files, func(f file) bool { return isChakra(f.data) }) {
		return readChakra(files, options.FLOPS)
	}
	if len(files) != 1 {
		return nil, fmt.Errorf("there are %d files, and none is Chakra's; give the files of Chakra's ranks, or one of GOAL or SimAI",
			len(files))
	}
	text, err := table.Text(files[0].data)
	if err != nil {
		return nil, errUnknown
	}
	return readText(text, options.Hosts)
}

func readText(text string, hosts int) (*Trace, error) {
	first := lines{rest: text}
	if !first.next() {
		if first.err != nil && !strings.HasPrefix(text, "{") {
			return nil, first.err
		}
		return nil, errUnknown
	}
	switch word := strings.ToUpper(first.words[0]); {
	case word == "NUM_RANKS" || word == "RANK":
		p, err := readGOAL(&lines{rest: text})
		return &Trace{Program: p}, err
	case strings.HasPrefix(word, "HYBRID_") || slices.Contains(otherPolicies, word):
		p, err := readSimAI(&lines{rest: text}, hosts)
		return &Trace{Program: p, UsesNCCL: true}, err
	case word == "{":
		return nil, errors.New("this is JSON; if it is a trace of PyTorch, make files PREFIX.RANK.et of it with Chakra's converter")
	case len(first.words) == 6 && !slices.ContainsFunc(first.words[:5], func(w string) bool { return !table.IsNumber(w) }) &&
		!table.IsNumber(first.words[5]):
		return nil, errors.New("this is a topology of SimAI, not a workload; name it in topology.file")
	}
	return nil, fmt.Errorf("%w; for a list of flows, use pattern: file", errUnknown)
}

// shortName returns what an operation keeps of a name. That is written to files and terminals, so all of it is printable.
func shortName(name string) string {
	return strings.Map(func(r rune) rune {
		if !unicode.IsPrint(r) {
			return ' '
		}
		return r
	}, strings.ToValidUTF8(name[:min(len(name), maxName)], ""))
}

// tally counts what a trace has made, so that one past the limits is refused before it fills the memory.
type tally struct{ ops, dependencies int }

func (t *tally) add(ops, dependencies int) error {
	t.ops += ops
	t.dependencies += dependencies
	if t.ops > program.MaxOps || t.dependencies > maxDependencies {
		return fmt.Errorf("a trace has at most %d operations and %d dependencies; use a part of it", program.MaxOps, maxDependencies)
	}
	return nil
}

// oddity counts the operations that deserve one warning.
type oddity struct {
	count int
	first string
}

func (o *oddity) note(rank int32, op *program.Op) {
	if o.count == 0 {
		o.first = fmt.Sprintf("%s of rank %d", op.Describe(), rank)
	}
	o.count++
}

func (o *oddity) warn(p *program.Program, what string) {
	switch {
	case o.count == 1:
		warnf(p, "%s: %s", what, o.first)
	case o.count > 1:
		warnf(p, "%s: %s, and %d more", what, o.first, o.count-1)
	}
}

func warnf(p *program.Program, format string, args ...any) {
	p.Warnings = append(p.Warnings, fmt.Sprintf(format, args...))
}

// listRanks names some ranks in rising order, as in "ranks 3 and 5-7".
func listRanks(ranks []int32) string {
	const mostRuns = 8
	var runs []string
	next := 0
	for ; next < len(ranks) && len(runs) < mostRuns; next++ {
		first := ranks[next]
		for next+1 < len(ranks) && ranks[next+1] == ranks[next]+1 {
			next++
		}
		if ranks[next] == first {
			runs = append(runs, fmt.Sprint(first))
		} else {
			runs = append(runs, fmt.Sprintf("%d-%d", first, ranks[next]))
		}
	}
	if next < len(ranks) {
		runs = append(runs, fmt.Sprintf("%d more", len(ranks)-next))
	}
	switch last := len(runs) - 1; {
	case len(ranks) == 1:
		return "rank " + runs[0]
	case last == 0:
		return "ranks " + runs[0]
	default:
		return "ranks " + strings.Join(runs[:last], ", ") + " and " + runs[last]
	}
}

// absent returns the ranks below count that a trace does not have.
func absent(count int, has func(rank int32) bool) (ranks []int32) {
	for rank := range int32(count) {
		if !has(rank) {
			ranks = append(ranks, rank)
		}
	}
	return ranks
}
