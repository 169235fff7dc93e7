package traffic

import (
	"cmp"
	"slices"

	"gselab/switchd/units"
	"gselab/traffic/internal/job"
	"gselab/traffic/internal/stream"
)

// Loss is a message that failed and is no flow: a clear-to-send, or a signal of a trigger.
type Loss struct {
	// Src is filled in by the engine. A Player does not know its host.
	Src, Dst   uint32
	Tag        uint32
	Start, End units.Time
	Failure    string
}

// Clears tells a clear-to-send from a signal.
func (l *Loss) Clears() bool { return l.Tag&job.TagFlag != 0 }

func (p *Player) noteLoss(now units.Time, t *transfer, failure string) {
	if t.flow == stream.NoFlow && failure != "" {
		p.lost = append(p.lost, Loss{Dst: t.dst, Tag: t.tag, Start: t.start, End: now, Failure: failure})
	}
}

// Clearing is a connection that carries clear-to-send over the fabric. Src is the host of the rank that receives the data, or its proxy.
type Clearing struct {
	Src, Dst uint32
	number   uint16
}

// Clearing returns the connection of a clear-to-send.
func (l *Loss) Clearing() Clearing { return Clearing{l.Src, l.Dst, job.ConnectionOf(l.Tag)} }

// Clearings returns those of one of a program's jobs, in order of their hosts.
func (p *Program) Clearings(number int) (all []Clearing) {
	j := p.jobs[number]
	for c, name := range j.Numbers {
		if c.Clears {
			all = append(all, Clearing{j.SenderOf(c), j.Hosts[c.To], name})
		}
	}
	slices.SortFunc(all, func(a, b Clearing) int {
		return cmp.Or(cmp.Compare(a.Src, b.Src), cmp.Compare(a.Dst, b.Dst), cmp.Compare(a.number, b.number))
	})
	return all
}
