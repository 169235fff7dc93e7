package tracefile

import (
	"cmp"
	"fmt"
	"maps"
	"math"
	"path"
	"slices"

	"gselab/switchd/units"
	"gselab/traffic/internal/program"
)

// A rank computes on these, one node at a time on each.
const (
	cpuUnit = 1 + iota
	gpuUnit
)

// chakraVerbs is by comm_type.
var chakraVerbs = [...]program.Verb{
	program.AllReduce, program.Reduce, program.AllGather, program.Gather, program.Scatter, program.Broadcast, program.AllToAll,
	program.ReduceScatter, program.ReduceScatter, barrier: program.AllReduce,
}

const barrier, barrierSize = 9, 4

func (n *node) title() string {
	if n.name == "" {
		return fmt.Sprintf("node %d", n.id)
	}
	return fmt.Sprintf("node %d, %s", n.id, n.name)
}

// communicates is false of the CPU's nodes, which only launch what the GPU's send.
func (n *node) communicates() bool { return n.kind >= sendNode && n.onCPU.value == 0 }
func (n *node) isCollective() bool { return n.kind == collectiveNode && n.communicates() }

type chakraReader struct {
	*draft
	tally
	flops float64
	// shown is how many ranks the files' names, their peers and their groups show.
	shown int
	// beside has the groups of a JSON file, or ambiguous why there are none. described has those of the rank that is being read.
	beside, described processGroups
	ambiguous         error
	usesBeside        bool
	everyone          processGroup
	// needsOthers says that a collective is among all ranks, and that nothing says those are only one.
	needsOthers bool
	// statesRanks says that something beside the files' names shows the last rank.
	statesRanks bool
	// indexes has the groups of the program by their name and ranks.
	indexes map[string]int32

	controlIgnored []int32
	untimed, onCPU oddity
}

func readChakra(files []file, flops float64) (*Trace, error) {
	byRank, prefix, err := filesByRank(files)
	if err != nil {
		return nil, err
	}
	ranks := slices.Sorted(maps.Keys(byRank))
	count := int(ranks[len(ranks)-1]) + 1
	r := &chakraReader{draft: newDraft(count), flops: flops, shown: count, indexes: map[string]int32{}}
	r.beside, r.ambiguous = findGroups(files, prefix)
	for _, rank := range ranks {
		if err := r.readRank(rank, byRank[rank].data); err != nil {
			if len(files) > 1 {
				err = fmt.Errorf("in %.100q, %w", byRank[rank].name, err)
			}
			return nil, err
		}
	}
	if r.usesBeside {
		shown, err := r.beside.check()
		if err != nil {
			return nil, err
		}
		r.show(shown)
	}
	name := path.Base(prefix) + ".RANK.et"
	if missing := absent(r.shown, func(rank int32) bool { return byRank[rank] != nil }); missing != nil {
		return nil, fmt.Errorf("the trace shows %d ranks, and there is no file for %s; put each beside the others, as %.100q",
			r.shown, listRanks(missing), name)
	}
	if count == 1 && r.needsOthers {
		return nil, fmt.Errorf("there is only the file of rank 0, whose collectives need others: rank 1 and any after it are missing; "+
			"put each beside it, as %.100q, or copies of it if all ranks do the same", name)
	}
	// Servers have 4 or 8 GPUs, so any other number of files is likelier a copy that stopped early.
	if r.needsOthers && !r.statesRanks && count > 2 && count%4 != 0 {
		warnf(r.Program, "the files are of ranks 0-%d, and nothing in them says how many there were; "+
			"if rank %d and later ones are missing, put them beside the others", count-1, count)
	}
	if r.controlIgnored != nil {
		warnf(r.Program, "the control dependencies of %s name absent nodes or form cycles, as PyTorch's do, so only those of data are kept",
			listRanks(r.controlIgnored))
	}
	if r.flops == 0 {
		r.untimed.warn(r.Program, "a node with num_ops and no duration_micros takes no time, unless the entry has tflops")
	}
	r.onCPU.warn(r.Program, "communication with is_cpu_op takes its recorded time, and sends nothing")
	r.evenAllToAlls()
	p, err := r.finish()
	return &Trace{Program: p, UsesFLOPS: r.untimed.count > 0}, err
}

// show notes that the job has at least so many ranks.
func (r *chakraReader) show(count int) {
	r.shown, r.statesRanks = max(r.shown, count), r.statesRanks || count >= r.shown
}

// filesByRank finds the files of the one trace among some. A single file is rank 0's unless its name says otherwise.
func filesByRank(files []file) (byRank map[int32]*file, prefix string, err error) {
	byRank = map[int32]*file{}
	var first *file
	for i := range files {
		f := &files[i]
		own, rank, named := splitName(f.name)
		switch chakra := isChakra(f.data); {
		case !named && !chakra:
			continue
		case !chakra:
			return nil, "", fmt.Errorf("%.100q is empty, or no file of Chakra's; copy it again", f.name)
		case !named && len(files) > 1:
			return nil, "", fmt.Errorf("the name %.100q does not give its rank; call it PREFIX.RANK.et", f.name)
		case rank >= maxRanks:
			return nil, "", fmt.Errorf("%.100q is of rank %d, and a trace has at most %d; number them from 0", f.name, rank, maxRanks)
		case first == nil:
			first, prefix = f, cmp.Or(own, "PREFIX")
		case cmp.Or(own, "PREFIX") != prefix:
			return nil, "", fmt.Errorf("%.100q and %.100q are of different traces; pack only one", first.name, f.name)
		case byRank[rank] != nil:
			return nil, "", fmt.Errorf("both %.100q and %.100q are of rank %d; remove one", byRank[rank].name, f.name, rank)
		}
		byRank[rank] = f
	}
	return byRank, prefix, nil
}

func (r *chakraReader) readRank(rank int32, data []byte) error {
	nodes, err := decodeNodes(data, &r.tally)
	if err != nil {
		return err
	}
	r.described = describedGroups(nodes)
	count, err := r.described.check()
	if err != nil {
		return err
	}
	r.show(count)
	deps, controlIgnored, err := resolve(nodes)
	if err != nil {
		return err
	}
	if controlIgnored {
		r.controlIgnored = append(r.controlIgnored, rank)
	}
	g := &program.Graph{Ops: make([]program.Op, 0, len(nodes))}
	r.Graphs[rank] = g
	opOf := make([]int32, len(nodes))
	for i, place := range deps.arrange(nodes) {
		op, e, err := r.operation(rank, &nodes[place])
		if err != nil {
			return fmt.Errorf("%q: %w", op.Name, err)
		}
		opOf[place] = int32(i)
		r.draft.add(rank, op, e)
	}
	for place, befores := range deps {
		for _, before := range befores {
			if op, other := opOf[place], opOf[before]; g.Ops[op].Verb == program.Receive && g.Ops[other].Verb == program.Send {
				// A GPU goes on to its receive once it has handed the send over. It does not wait for the ACK.
				g.AfterStart(op, other)
			} else {
				g.AfterEnd(op, other)
			}
		}
	}
	g.Seal()
	return nil
}

func (r *chakraReader) operation(rank int32, n *node) (op program.Op, e envelope, err error) {
	op.Name = n.title()
	switch {
	case n.kind > collectiveNode:
		err = fmt.Errorf("its type is %d; Chakra's are 0 to %d", n.kind, collectiveNode)
	case !n.communicates():
		err = r.compute(rank, n, &op)
	case n.isCollective():
		err = r.collective(rank, n, &op)
	default:
		e, err = r.message(n, &op)
	}
	return op, e, err
}

func (r *chakraReader) compute(rank int32, n *node, op *program.Op) error {
	duration := float64(n.micros) * float64(units.Microsecond)
	if n.micros == 0 && n.operations.value > 0 {
		r.untimed.note(rank, op)
		if r.flops > 0 {
			duration = float64(n.operations.value) / r.flops * float64(units.Second)
		}
	}
	if duration > float64(units.MaxTime) {
		return fmt.Errorf("it lasts %.3gs, and the longest run is %gs; shorten it", duration/float64(units.Second), units.MaxTime.Seconds())
	}
	op.Duration = units.Time(math.Round(duration))
	switch {
	case n.kind < computeNode: // memory and metadata need no unit
	case n.onCPU.value != 0:
		op.Unit = cpuUnit
	default:
		op.Unit = gpuUnit
	}
	if n.kind >= sendNode && n.size.value > 0 {
		r.onCPU.note(rank, op)
	}
	return nil
}

// bytes returns so many times the node's comm_size.
func (n *node) bytes(times int) (units.Bytes, error) {
	if most := maxSize / units.Bytes(times); !n.size.given || n.size.value < 0 || units.Bytes(n.size.value) > most {
		return 0, fmt.Errorf("it needs a comm_size, which is an integer from 0 to %d", int64(most))
	}
	return units.Bytes(n.size.value) * units.Bytes(times), nil
}

func (r *chakraReader) message(n *node, op *program.Op) (e envelope, err error) {
	peer, key := n.target, "comm_dst"
	op.Verb, op.Eager = program.Send, true
	if n.kind == receiveNode {
		op.Verb, peer, key = program.Receive, n.source, "comm_src"
	}
	if !peer.given {
		return e, fmt.Errorf("it has no %s, which Chakra's converter leaves out of PyTorch's sends and receives; add the other rank", key)
	}
	if peer.value < 0 || peer.value >= maxRanks || n.tag.value < 0 {
		return e, fmt.Errorf("its %s is %d and its comm_tag %d; give a rank below %d, and a tag of 0 or more",
			key, peer.value, n.tag.value, maxRanks)
	}
	r.show(int(peer.value) + 1)
	op.Size, err = n.bytes(1)
	return envelope{peer: int32(peer.value), tag: n.tag.value}, err
}

func (r *chakraReader) collective(rank int32, n *node, op *program.Op) error {
	if kind := n.collective; !kind.given || kind.value < 0 || kind.value > barrier {
		return fmt.Errorf("it needs a comm_type, which is an integer from 0 to %d", barrier)
	}
	group, err := r.groupNamed(n.group)
	if err != nil {
		return err
	}
	ranks := r.Groups[group]
	if _, seen := r.slots[member{rank, group}]; !seen && !slices.Contains(ranks, rank) {
		return fmt.Errorf("its process group %.40q does not have rank %d; correct the group's list", n.group, rank)
	}
	op.Verb, op.Slot = chakraVerbs[n.collective.value], r.slot(rank, group)
	switch {
	case n.collective.value == barrier:
		op.Size = barrierSize
	case op.Verb == program.AllGather || op.Verb == program.Gather:
		op.Size, err = n.bytes(len(ranks)) // comm_size is that of the input
	default:
		op.Size, err = n.bytes(1)
	}
	return err
}

// groupNamed returns an index in Groups. Ranks share a group if they give it the same name and the same ranks.
func (r *chakraReader) groupNamed(name string) (int32, error) {
	g := cmp.Or(r.described[name], r.beside[name])
	r.usesBeside = r.usesBeside || g != nil && g == r.beside[name]
	switch {
	case g == nil && name != "" && r.ambiguous != nil:
		return 0, r.ambiguous
	case name == "" || g == nil && name == "0": // PyTorch's default group
		g, name = &r.everyone, "0"
	case g == nil:
		return 0, fmt.Errorf("nothing lists the ranks of its process group %.40q; "+
			`put a file PREFIX.json beside the trace, such as {"1": [0, 1], "2": [2, 3]}`, name)
	}
	if g.index != 0 {
		return g.index - 1, nil
	}
	count, err := processGroups{name: g}.check()
	if err != nil {
		return 0, err
	}
	r.show(count)
	ranks := g.ranks
	if len(ranks) == 0 {
		ranks = absent(len(r.Ranks), func(int32) bool { return false })
		r.needsOthers = r.needsOthers || g.size != 1
	}
	key := fmt.Sprintf("%q%v", name, ranks)
	if r.indexes[key] == 0 {
		r.indexes[key] = r.newGroup(ranks) + 1
	}
	g.index = r.indexes[key]
	return g.index - 1, nil
}

// evenAllToAlls gives the ranks of an all-to-all the mean of their sizes, as the trace does not say how each is split.
func (r *chakraReader) evenAllToAlls() {
	each := func(visit func(rank int32, op *program.Op, m program.Meeting)) {
		for rank, g := range r.Graphs {
			for i := range g.Ops {
				if op := &g.Ops[i]; op.Verb == program.AllToAll {
					visit(int32(rank), op, r.MeetingOf(int32(rank), op))
				}
			}
		}
	}
	sums, counts := map[program.Meeting]units.Bytes{}, map[program.Meeting]units.Bytes{}
	each(func(_ int32, op *program.Op, m program.Meeting) {
		sums[m] += op.Size
		counts[m]++
	})
	var uneven oddity
	each(func(rank int32, op *program.Op, m program.Meeting) {
		if mean := sums[m] / counts[m]; op.Size != mean {
			uneven.note(rank, op)
			op.Size = mean
		}
	})
	uneven.warn(r.Program, "where the ranks of an all-to-all differ in size, each sends their mean")
}
