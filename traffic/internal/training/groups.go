package training

import "gselab/traffic/internal/program"

// role is what a group is to one of its ranks.
type role uint8

const (
	tensorGroup role = iota
	contextGroup
	expertGroup
	// dataGroup holds the same layers, and expertDataGroup also the same experts.
	dataGroup
	expertDataGroup
	// A boundary between two stages has a group for each direction.
	toNext
	fromPrevious
	toPrevious
	fromNext
)

func (r role) kind() program.Kind {
	switch r {
	case tensorGroup:
		return program.Tensor
	case contextGroup:
		return program.Context
	case expertGroup:
		return program.Expert
	case dataGroup, expertDataGroup:
		return program.Data
	}
	return program.Pipeline
}

// replicas counts the ranks of a dataGroup or an expertDataGroup.
func (s *Step) replicas(r role) int {
	count := s.DP
	if r == expertDataGroup {
		count /= s.EP
	}
	if s.DPWithCP {
		count *= s.CP
	}
	return count
}

// groups numbers ranks as Megatron does: tensor fastest, then context, data and pipeline. Expert groups are runs of data ranks.
type groups struct {
	*Step
	program *program.Program
	known   map[groupKey]int32
}

// groupKey has a group's first rank, which is the sender between stages.
type groupKey struct {
	role  role
	first int
}

func newGroups(s *Step, p *program.Program) *groups {
	return &groups{Step: s, program: p, known: map[groupKey]int32{}}
}

func (g *groups) inStage() int { return g.TP * g.CP * g.DP }

// addStage adds the ranks of the next stage, whose graph has a slot for each of some roles.
func (g *groups) addStage(graph *program.Graph, roles []role) {
	p := g.program
	for range g.inStage() {
		rank := program.Rank{Graph: int32(len(p.Graphs)), Groups: make([]int32, len(roles))}
		for slot, r := range roles {
			rank.Groups[slot] = g.join(r, len(p.Ranks))
		}
		p.Ranks = append(p.Ranks, rank)
	}
	p.Graphs = append(p.Graphs, graph)
}

func (g *groups) join(r role, rank int) int32 {
	key := g.keyOf(r, rank)
	index, found := g.known[key]
	if !found {
		index = int32(len(g.program.Groups))
		g.known[key] = index
		g.program.Groups = append(g.program.Groups, []int32{int32(key.first)})
	}
	if rank != key.first {
		g.program.Groups[index] = append(g.program.Groups[index], int32(rank))
	}
	return index
}

func (g *groups) keyOf(r role, rank int) groupKey {
	// along is how far the rank is from the first of so many ranks that lie a stride apart.
	along := func(stride, count int) int { return rank / stride % count * stride }
	replica, inContext := g.TP*g.CP, 0
	if g.DPWithCP {
		inContext = along(g.TP, g.CP)
	}
	switch r {
	case tensorGroup:
		return groupKey{r, rank - along(1, g.TP)}
	case contextGroup:
		return groupKey{r, rank - along(g.TP, g.CP)}
	case expertGroup:
		return groupKey{r, rank - along(replica, g.EP)}
	case dataGroup:
		return groupKey{r, rank - along(replica, g.DP) - inContext}
	case expertDataGroup:
		return groupKey{r, rank - along(replica*g.EP, g.DP/g.EP) - inContext}
	case fromPrevious:
		return groupKey{toNext, rank - g.inStage()}
	case fromNext:
		return groupKey{toPrevious, rank + g.inStage()}
	}
	return groupKey{r, rank}
}
