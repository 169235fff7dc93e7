package job

import (
	"gselab/switchd/units"
	"gselab/traffic/internal/collective"
	"gselab/traffic/internal/program"
)

// Load is the bytes that an operation sends from one host to another. Inside a server they take so many Rounds of its delay.
type Load struct {
	Src, Dst uint32
	Bytes    units.Bytes
	Rounds   int
}

// Loads returns what all ranks of a group send in an operation. A message that goes by a proxy counts in two.
func (j *Job) Loads(group int32, op program.Op) (loads []Load) {
	members, senders := j.Groups[group], len(j.Groups[group])
	if op.Verb == program.Send || op.Verb == program.Receive {
		op.Verb, senders = program.Send, 1
	}
	places := map[[2]uint32]int{}
	add := func(l Load) {
		place, known := places[[2]uint32{l.Src, l.Dst}]
		if !known {
			place, loads = len(loads), append(loads, Load{Src: l.Src, Dst: l.Dst})
			places[[2]uint32{l.Src, l.Dst}] = place
		}
		loads[place].Bytes += l.Bytes
		loads[place].Rounds = max(loads[place].Rounds, l.Rounds, 1)
	}
	for place, rank := range members[:senders] {
		p := collective.Part{Library: &j.Library, Layout: j.Layouts[group], Op: &op, Place: place}
		if op.Shares > 0 {
			p.Shares = j.Shares[op.Shares-1]
		}
		for _, out := range p.Schedule().Outs {
			l := Load{Src: j.sender(rank, members[out.Peer]), Dst: j.Hosts[members[out.Peer]], Rounds: out.Rounds}
			for size, count := range out.Sizes() {
				l.Bytes += size * units.Bytes(count)
			}
			add(l)
			if l.Src != j.Hosts[rank] {
				add(Load{Src: j.Hosts[rank], Dst: l.Src, Bytes: l.Bytes})
			}
		}
	}
	return loads
}
