package tracefile

import (
	"cmp"
	"errors"
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"

	"gselab/switchd/units"
	"gselab/traffic/internal/program"
)

// goalReader reads the text that LogGOPSim and htsim compile: num_ranks, and a block of statements for each rank.
type goalReader struct {
	*lines
	tally
	draft    *draft
	block    *goalBlock
	otherNIC oddity
}

// goalBlock is the rank that is being read.
type goalBlock struct {
	rank    int32
	line    int
	labels  map[string]int32
	streams map[int64]uint16
	// early are the dependencies that stand above one of their operations.
	early []goalDependency
}

type goalDependency struct {
	op, before string
	onStart    bool
	line       int
}

func readGOAL(text *lines) (*program.Program, error) {
	r := &goalReader{lines: text}
	for r.next() {
		if err := r.readLine(r.words); err != nil {
			return nil, err
		}
	}
	if r.err != nil {
		return nil, r.err
	}
	if r.block != nil {
		return nil, fmt.Errorf("line %d: the block of rank %d has no }; the file may be cut short, so copy it again",
			r.block.line, r.block.rank)
	}
	p := r.draft.Program
	if missing := absent(len(p.Ranks), func(rank int32) bool { return p.Graphs[rank] != nil }); missing != nil {
		return nil, fmt.Errorf("num_ranks is %d, and there is no block for %s; add each, as in \"rank %d { }\", or lower num_ranks",
			len(p.Ranks), listRanks(missing), missing[0])
	}
	r.otherNIC.warn(p, "a rank is one host, so nic is ignored")
	return r.draft.finish()
}

func (r *goalReader) readLine(words []string) (err error) {
	for len(words) > 0 && err == nil {
		switch {
		case r.draft == nil:
			words, err = r.readCount(words)
		case r.block == nil:
			words, err = r.openBlock(words)
		case words[0] == "{" && len(r.draft.Graphs[r.block.rank].Ops) == 0:
			words = words[1:]
		case words[0] == "}":
			words, err = words[1:], r.closeBlock()
		default:
			end := slices.Index(words, "}")
			if end < 0 {
				end = len(words)
			}
			words, err = words[end:], r.readStatement(words[:end])
		}
	}
	return err
}

func (r *goalReader) whole(word, what string, least, most int64) (int64, error) {
	n, err := strconv.ParseInt(word, 10, 64)
	if err != nil || n < least || n > most {
		return 0, r.errorf("%s is %.40q; write a whole number from %d to %d", what, word, least, most)
	}
	return n, nil
}

func (r *goalReader) readCount(words []string) (rest []string, err error) {
	if len(words) < 2 || !strings.EqualFold(words[0], "num_ranks") {
		return nil, r.errorf(`the number of ranks is missing; start with a line such as "num_ranks 16"`)
	}
	count, err := r.whole(words[1], "num_ranks", 1, maxRanks)
	r.draft = newDraft(int(count))
	return words[2:], err
}

func (r *goalReader) openBlock(words []string) (rest []string, err error) {
	if len(words) < 2 || !strings.EqualFold(words[0], "rank") {
		return nil, r.errorf(`%.40q stands outside a block; open one, as in "rank 0 {"`, words[0])
	}
	rank, err := r.whole(words[1], "the rank", 0, int64(len(r.draft.Ranks)-1))
	if err != nil {
		return nil, err
	}
	if r.draft.Graphs[rank] != nil {
		return nil, r.errorf("rank %d has a block already; join the two", rank)
	}
	r.draft.Graphs[rank] = &program.Graph{}
	r.block = &goalBlock{rank: int32(rank), line: r.number, labels: map[string]int32{}, streams: map[int64]uint16{}}
	return words[2:], nil
}

func (r *goalReader) closeBlock() error {
	for _, d := range r.block.early {
		if unknown := r.depend(d); unknown != "" {
			return fmt.Errorf("line %d: rank %d has no label %.40q; name one of its operations", d.line, r.block.rank, unknown)
		}
	}
	r.draft.Graphs[r.block.rank].Seal()
	r.block = nil
	return nil
}

// depend adds a dependency, or returns a label of it that is unknown.
func (r *goalReader) depend(d goalDependency) (unknown string) {
	op, found := r.block.labels[d.op]
	if !found {
		return d.op
	}
	before, found := r.block.labels[d.before]
	if !found {
		return d.before
	}
	if g := r.draft.Graphs[r.block.rank]; d.onStart {
		g.AfterStart(op, before)
	} else {
		g.AfterEnd(op, before)
	}
	return ""
}

func (r *goalReader) readStatement(words []string) error {
	if len(words) == 3 && (strings.EqualFold(words[1], "requires") || strings.EqualFold(words[1], "irequires")) {
		d := goalDependency{words[0], words[2], strings.EqualFold(words[1], "irequires"), r.number}
		if r.depend(d) != "" {
			r.block.early = append(r.block.early, d)
		}
		return r.add(0, 1)
	}
	op := program.Op{Name: "line " + strconv.Itoa(r.number)}
	if len(words) > 2 && words[1] == ":" {
		label := words[0]
		if _, taken := r.block.labels[label]; taken {
			return r.errorf("rank %d has the label %.40q already; use another", r.block.rank, label)
		}
		r.block.labels[label] = int32(len(r.draft.Graphs[r.block.rank].Ops))
		op.Name += ", " + shortName(label)
		words = words[2:]
	}
	to, err := r.readOperation(&op, words)
	if errors.Is(err, errSyntax) {
		return r.errorf(`%.60q is no statement of GOAL; write one such as "l1: send 8b to 1 tag 0", "l2: recv 8b from 1 tag 0", `+
			`"l3: calc 100" or "l3 requires l2", and end a rank with }`, strings.Join(words, " "))
	}
	r.draft.add(r.block.rank, op, to)
	return cmp.Or(err, r.add(1, 0))
}

var errSyntax = errors.New("syntax")

func (r *goalReader) readOperation(op *program.Op, words []string) (e envelope, err error) {
	if len(words) >= 2 && strings.EqualFold(words[0], "calc") {
		nanoseconds, err := r.whole(words[1], "the time in ns", 0, maxNanoseconds)
		if err != nil {
			return e, err
		}
		op.Duration = units.Time(nanoseconds) * units.Nanosecond
		return e, r.readOptions(op, &e, words[2:])
	}
	least := int64(0)
	switch {
	case len(words) >= 4 && strings.EqualFold(words[0], "send") && strings.EqualFold(words[2], "to"):
		op.Verb = program.Send
	case len(words) >= 4 && strings.EqualFold(words[0], "recv") && strings.EqualFold(words[2], "from"):
		op.Verb, least = program.Receive, anyone
	default:
		return e, errSyntax
	}
	size, sizeErr := r.whole(strings.TrimSuffix(strings.ToLower(words[1]), "b"), "the size in bytes", 0, int64(maxSize))
	peer, peerErr := r.whole(words[3], "the other rank", least, int64(len(r.draft.Ranks)-1))
	op.Eager, op.Size, e.peer = true, units.Bytes(size), int32(peer)
	err = cmp.Or(sizeErr, peerErr, r.readOptions(op, &e, words[4:]))
	return e, err
}

func (r *goalReader) readOptions(op *program.Op, e *envelope, words []string) (err error) {
	var stream, nic int64
	for ; len(words) >= 2 && err == nil; words = words[2:] {
		switch key := strings.ToLower(words[0]); {
		case key == "tag" && op.Verb == program.Send:
			e.tag, err = r.whole(words[1], "the tag", 0, math.MaxInt64)
		case key == "tag" && op.Verb == program.Receive:
			e.tag, err = r.whole(words[1], "the tag", anyone, math.MaxInt64)
		case key == "cpu":
			stream, err = r.whole(words[1], "cpu", 0, math.MaxInt32)
		case key == "nic":
			nic, err = r.whole(words[1], "nic", 0, math.MaxInt32)
		default:
			err = errSyntax
		}
	}
	if err != nil || len(words) > 0 {
		return cmp.Or(err, errSyntax)
	}
	if nic != 0 {
		r.otherNIC.note(r.block.rank, op)
	}
	if op.Verb == program.Compute {
		op.Unit, err = r.unitOf(stream)
	}
	return err
}

func (r *goalReader) unitOf(stream int64) (uint16, error) {
	streams := r.block.streams
	if streams[stream] == 0 {
		if len(streams) == math.MaxUint16 {
			return 0, r.errorf("a rank has at most %d values of cpu; use fewer", math.MaxUint16)
		}
		streams[stream] = uint16(len(streams) + 1)
	}
	return streams[stream], nil
}
