// Package job runs a program on hosts. A rank makes each message when it can be sent, and forgets it when it has
// ended, so memory follows what is in flight.
//
//	job.go       a program is placed on hosts
//	census.go    its messages are counted beforehand, and its connections are numbered
//	sequel.go    and numbered on, if it is added to hosts that already run others
//	load.go      an operation's bytes are summed by pair of hosts, to explain it
//	host.go      a host runs its ranks, as a stream for its player
//	rank.go      a rank runs its operations, step after step
//	exchange.go  an operation opens its connections
//	messages.go  each sends or receives its messages
//	mailbox.go   a message finds the operation that waits for it, by its connection (inlets.go)
//	sorter.go    the ranks' marks are put in order of time
//	follower.go  they become steps, a critical path and rows; waits.go says who waits for whom
package job

import (
	"slices"

	"gselab/switchd/units"
	"gselab/traffic/internal/collective"
	"gselab/traffic/internal/program"
	"gselab/traffic/internal/server"
)

// Job is a program on hosts. After Count it is only read, and it survives encoding/gob.
type Job struct {
	*program.Program
	// Index numbers the jobs of a lab.
	Index int32
	Steps int
	// Hosts is by rank.
	Hosts    []uint32
	Library  collective.Library
	Servers  server.Spec
	PXN      bool
	Priority uint8
	Rate     units.Rate

	// Layouts is indexed like Groups.
	Layouts []*collective.Layout
	// Numbers tells apart the connections from one NIC to another.
	Numbers map[Connection]uint16
	// Rows has the first flows of each class. Those of the next step are RowsPerStep further on.
	// If that is zero, one flow stands for all messages of a class.
	Rows        map[Class]Rows
	RowsPerStep int32
}

// Connection carries the messages of one channel of a group from one rank to another, or with Clears their clear-to-send.
type Connection struct {
	From, To, Group int32
	Channel         uint8
	Clears          bool
}

// clearing returns the connection by which the receiver clears this one's messages.
func (c Connection) clearing() Connection {
	return Connection{From: c.To, To: c.From, Group: c.Group, Channel: c.Channel, Clears: true}
}

// Class is messages that nothing tells apart in the results.
type Class struct {
	From, To int32
	Rounds   int32
	Size     units.Bytes
}

// Rows has the flow of a message and, under PXN, that of its way to the proxy.
type Rows struct{ Flow, ToProxy int32 }

// A tag is a flag, above the number of a connection, above that of a message in it.
const (
	// TagFlag is in the tag of each message of a job.
	TagFlag        = 1 << 23
	messageBits    = 13
	maxConnections = TagFlag >> messageBits
)

func tagOf(connection uint16, message int64) uint32 {
	return TagFlag | uint32(connection)<<messageBits | uint32(message)%(1<<messageBits)
}

// clearSize is that of NCCL's clear-to-send.
const clearSize = 64

// sender returns the host from which a rank's messages reach another.
func (j *Job) sender(from, to int32) uint32 {
	if j.PXN {
		return j.Servers.Proxy(j.Hosts[from], j.Hosts[to])
	}
	return j.Hosts[from]
}

// part is a rank's side of one operation.
type part struct {
	collective.Schedule
	op          *program.Op
	rank, group int32
	members     []int32
}

// partOf takes the rank's place in each of its groups.
func (j *Job) partOf(rank int32, places []int, op *program.Op) part {
	group := j.GroupOf(rank, op)
	p := collective.Part{Library: &j.Library, Layout: j.Layouts[group], Op: op, Place: places[op.Slot]}
	if op.Shares > 0 {
		p.Shares = j.Shares[op.Shares-1]
	}
	return part{Schedule: p.Schedule(), op: op, rank: rank, group: group, members: j.Groups[group]}
}

func (j *Job) placesOf(rank int32) []int {
	places := make([]int, len(j.Ranks[rank].Groups))
	for slot, group := range j.Ranks[rank].Groups {
		places[slot] = slices.Index(j.Groups[group], rank)
	}
	return places
}

func (p *part) outgoing(out *collective.Out) Connection {
	return Connection{From: p.rank, To: p.members[out.Peer], Group: p.group, Channel: channelOf(p.op, out.Channel)}
}

func (p *part) incoming(in *collective.In) Connection {
	return Connection{From: p.members[in.Peer], To: p.rank, Group: p.group, Channel: channelOf(p.op, in.Channel)}
}

// channelOf spreads eager messages over channels once their numbers outgrow a tag, as any number of them may be under way.
func channelOf(op *program.Op, channel int) uint8 {
	if op.Eager {
		return uint8(op.Number >> messageBits)
	}
	return uint8(channel)
}

func (p *part) classOf(out *collective.Out, size units.Bytes) Class {
	return Class{From: p.rank, To: p.members[out.Peer], Rounds: int32(out.Rounds), Size: size}
}
