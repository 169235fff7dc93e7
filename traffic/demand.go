package traffic

import (
	"gselab/switchd/units"
	"gselab/traffic/internal/job"
)

// Demand has the counts, beside those of its flows, that decide the time and memory that a program takes to run.
type Demand struct {
	// Operations are those of all ranks in one step. Stored counts only once those that ranks share.
	Operations, Stored int64
	// QueuePairs are those of its connections over the fabric, and Clears its clear-to-send in all steps.
	QueuePairs, Clears int64
	// Window is the most bytes that its receivers clear at once. It is zero if senders do not wait for them.
	Window units.Bytes
}

// Demand visits every connection.
func (p *Program) Demand() (d Demand) {
	for _, g := range p.jobs[0].Graphs {
		d.Stored += int64(len(g.Ops))
	}
	for _, bytes := range p.Cleared {
		d.Clears += job.ClearsIn(bytes)
	}
	for _, j := range p.jobs {
		for _, rank := range j.Ranks {
			d.Operations += int64(len(j.Graphs[rank.Graph].Ops))
		}
		for c := range j.Numbers {
			switch {
			case c.Clears:
				d.QueuePairs, d.Window = d.QueuePairs+1, d.Window+j.Library.Buffer
			case !j.Servers.Join(j.Hosts[c.From], j.Hosts[c.To]):
				d.QueuePairs += int64(max(1, j.Library.QueuePairs))
			}
		}
	}
	return d
}
