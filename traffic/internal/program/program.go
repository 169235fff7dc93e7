// Package program describes what the ranks of a job do in one step: computing, sending, receiving and collectives, with
// their dependencies. A training step and a trace both become a Program. It says nothing of hosts or of messages.
//
//	program.go   the description
//	graph.go     one rank's operations are put together
//	check.go     the ranks must agree on what they do together
//	runner.go    a rank's operations start as their dependencies end
//	rehearse.go  a step is run on a network that takes no time
//	stall.go     a step that cannot end says why
package program

import (
	"fmt"

	"gselab/switchd/units"
)

// Program is one step of a job. Once sealed it is only read, and it survives encoding/gob.
type Program struct {
	// Graphs are shared by the ranks that do the same.
	Graphs []*Graph
	Ranks  []Rank
	// Groups lists the ranks of each group, in the order of their places. That of a Send has the sender and then the receiver.
	Groups [][]int32
	// Shares are the uneven splits of an AllToAll: the bytes for each place.
	Shares [][]units.Bytes
	// Alike says that ranks with one graph keep the same time on an ideal network, and that the first rank of each graph
	// shares its groups with the first of the others. Only those are then rehearsed.
	Alike bool
	// Tokens is how many a step trains on, or zero if that is unknown.
	Tokens int64
	// Warnings tell of what the program's file has that is assumed or left out.
	Warnings []string
}

// Rank is one member of a job.
type Rank struct {
	Graph int32
	// Groups has the index in Program.Groups of each Op.Slot.
	Groups []int32
}

// Op is one operation of a rank.
type Op struct {
	// Name is for people, as in "backward, layer 3".
	Name string
	Verb Verb
	Kind Kind
	// Eager marks a Send or a Receive of one message, which leaves whether or not its receiver waits for it.
	// All other operations of a group run one at a time, in the order in which they were added.
	Eager bool
	// Returns turns an AllToAll round: a rank gets its peers' shares back, in place of sending them.
	Returns bool
	// Unit, unless zero, runs one of the rank's operations at a time, in the order in which they became ready.
	Unit uint16
	// Shares, unless zero, is one more than an index in Program.Shares.
	Shares uint16
	// Slot picks one of the rank's groups, and Root is a place in it.
	Slot, Root int32
	// Number tells the operations of a group apart, and is the same at all its ranks. Graph.Add sets it, unless the operation is Eager.
	Number uint32
	// Size is as nccl-tests counts it: the whole buffer, of which a rank holds or sends one part in so many ranks.
	Size     units.Bytes
	Duration units.Time
}

// Verb is what an operation does.
type Verb uint8

// The verbs. Those from Broadcast on have a Root.
const (
	Compute Verb = iota
	Send
	Receive
	AllReduce
	AllGather
	ReduceScatter
	AllToAll
	Broadcast
	Reduce
	Gather
	Scatter
)

var verbs = [...]string{
	"compute", "send", "receive", "all-reduce", "all-gather", "reduce-scatter", "all-to-all", "broadcast", "reduce", "gather", "scatter",
}

func (v Verb) String() string { return verbs[v] }

// Kind is the parallelism that communication serves.
type Kind uint8

// The kinds. Other is for a trace that does not tell.
const (
	Other Kind = iota
	Tensor
	Pipeline
	Data
	Expert
	Context
	Kinds
)

var kinds = [Kinds]string{"other", "tp", "pp", "dp", "ep", "cp"}

func (k Kind) String() string { return kinds[k] }

// Describe names an operation in a sentence.
func (o *Op) Describe() string {
	if o.Name == "" {
		return o.Verb.String()
	}
	return fmt.Sprintf("%v %.80q", o.Verb, o.Name)
}

// GraphOf returns a rank's operations.
func (p *Program) GraphOf(rank int32) *Graph { return p.Graphs[p.Ranks[rank].Graph] }

// GroupOf returns the index in Groups of the group in which a rank communicates.
func (p *Program) GroupOf(rank int32, op *Op) int32 { return p.Ranks[rank].Groups[op.Slot] }

// Meeting identifies an operation at all the ranks that take part in it.
type Meeting struct {
	Group  int32
	Number uint32
}

// MeetingOf returns that of a rank's operation, which is not a Compute.
func (p *Program) MeetingOf(rank int32, op *Op) Meeting {
	return Meeting{p.GroupOf(rank, op), op.Number}
}
