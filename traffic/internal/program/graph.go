package program

// MaxOps is the most operations that the graphs of a program have together.
const MaxOps = 20_000_000

// Graph is the operations of a rank, with their dependencies.
type Graph struct {
	Ops []Op
	// Waits counts each operation's dependencies, and Roots lists those that have none.
	Waits, Roots []int32
	// Followers has, from Firsts[event] to Firsts[event+1], the operations that wait for an event.
	Followers, Firsts []int32

	edges []edge
	// latest has the last operation in order of each slot.
	latest map[int32]int32
}

// edge has an operation wait for an event.
type edge struct{ event, op int32 }

// An event is the start or the end of an operation.
func startOf(op int32) int32 { return 2 * op }
func endOf(op int32) int32   { return 2*op + 1 }

// None stands for no operation. A wait for it is over at once.
const None int32 = -1

// Add returns the index of a new operation, which starts when some others have ended.
func (g *Graph) Add(op Op, after ...int32) int32 {
	index := int32(len(g.Ops))
	if op.Verb != Compute && !op.Eager {
		op.Number = 0
		if before, found := g.latest[op.Slot]; found {
			op.Number = g.Ops[before].Number + 1
			g.AfterEnd(index, before)
		} else if g.latest == nil {
			g.latest = map[int32]int32{}
		}
		g.latest[op.Slot] = index
	}
	g.Ops = append(g.Ops, op)
	for _, before := range after {
		g.AfterEnd(index, before)
	}
	return index
}

// AfterEnd has an operation wait until another has ended. Either may be added later.
func (g *Graph) AfterEnd(op, before int32) {
	if before != None {
		g.edges = append(g.edges, edge{endOf(before), op})
	}
}

// AfterStart has an operation wait until another has started.
func (g *Graph) AfterStart(op, before int32) {
	if before != None {
		g.edges = append(g.edges, edge{startOf(before), op})
	}
}

// Seal turns the dependencies into the lists that a Runner reads. Nothing can be added afterwards.
func (g *Graph) Seal() {
	if g.Firsts != nil {
		return
	}
	g.Waits, g.Firsts = make([]int32, len(g.Ops)), make([]int32, 2*len(g.Ops)+1)
	for _, e := range g.edges {
		g.Waits[e.op]++
		g.Firsts[e.event]++
	}
	for event := 1; event < len(g.Firsts); event++ {
		g.Firsts[event] += g.Firsts[event-1]
	}
	g.Followers = make([]int32, len(g.edges))
	for i := len(g.edges) - 1; i >= 0; i-- {
		e := g.edges[i]
		g.Firsts[e.event]--
		g.Followers[g.Firsts[e.event]] = e.op
	}
	for op, waits := range g.Waits {
		if waits == 0 {
			g.Roots = append(g.Roots, int32(op))
		}
	}
	g.edges, g.latest = nil, nil
}

func (g *Graph) followersOf(event int32) []int32 {
	return g.Followers[g.Firsts[event]:g.Firsts[event+1]]
}

// FollowersOf returns the operations of a sealed graph that wait for one to start, and those that wait for it to end.
func (g *Graph) FollowersOf(op int32) (atStart, atEnd []int32) {
	return g.followersOf(startOf(op)), g.followersOf(endOf(op))
}
