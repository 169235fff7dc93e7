package server

import (
	"math"

	"gselab/switchd/units"
)

// flow is a transfer on the links.
type flow struct {
	// up is the link that it leaves by, and down that by which it arrives.
	up, down int
	// left is how long it would still take alone, in picoseconds, and share is its part of a link.
	left, share float64
	// most is the share that its rate allows.
	most   float64
	endsAt units.Time

	began    units.Time
	transfer Transfer
}

// links shares a server's links among the flows under way.
type links struct {
	spec      Spec
	flows     []*flow
	now, next units.Time
	// These are scratch for share. The first is by link.
	loads []load
	open  []*flow
}

// load is what is spare on a link, for so many flows that have no share yet. each is an equal part of it.
type load struct{ spare, users, each float64 }

func newLinks(spec Spec) links {
	return links{spec: spec, next: units.Never, loads: make([]load, 2*spec.Hosts)}
}

func (l *links) add(f *flow) {
	m, hosts := &f.transfer.Message, l.spec.Hosts
	src, dst := f.transfer.Poster, m.Dst
	if m.Operation.Fetches() {
		src, dst = dst, src
	}
	f.up, f.down, f.left = int(src%uint32(hosts)), hosts+int(dst%uint32(hosts)), float64(l.spec.Rate.TimeFor(m.Size))
	f.most = 1
	if m.Rate > 0 {
		f.most = float64(m.Rate) / float64(l.spec.Rate)
	}
	l.flows = append(l.flows, f)
}

// advance moves the flows on to now, which is not past next, and appends those that end then.
func (l *links) advance(now units.Time, ended []*flow) []*flow {
	going := l.flows[:0]
	for _, f := range l.flows {
		if f.endsAt <= now {
			ended = append(ended, f)
			continue
		}
		// The conversion forbids a fused multiply-add, which rounds differently on some CPUs.
		f.left -= float64(f.share * float64(now-l.now))
		going = append(going, f)
	}
	l.flows, l.now = going, now
	return ended
}

// tie is how much two shares may differ by rounding alone.
const tie = 1 + 1e-9

// share fills the links: the flows with the lowest limit get that, and the others share what is left.
func (l *links) share() {
	l.next = units.Never
	if len(l.flows) == 0 {
		return
	}
	clear(l.loads)
	for _, f := range l.flows {
		l.loads[f.up].users++
		l.loads[f.down].users++
	}
	for i := range l.loads {
		l.loads[i].spare, l.loads[i].each = 1, 1/l.loads[i].users
	}
	for l.open = append(l.open[:0], l.flows...); len(l.open) > 0; {
		least := math.Inf(1)
		for _, f := range l.open {
			least = min(least, l.limitOf(f))
		}
		still := l.open[:0]
		for _, f := range l.open {
			if l.limitOf(f) > least*tie {
				still = append(still, f)
			} else {
				l.give(f, least)
			}
		}
		l.open = still
	}
}

// limitOf returns a flow's equal part of what is spare on the fuller of its links, or what its rate allows.
func (l *links) limitOf(f *flow) float64 {
	return min(f.most, l.loads[f.up].each, l.loads[f.down].each)
}

func (l *links) give(f *flow, share float64) {
	l.loads[f.up].take(share)
	l.loads[f.down].take(share)
	f.share = share
	f.endsAt = l.now + units.Time(math.Round(min(max(0, f.left)/share, 2*float64(units.MaxTime))))
	l.next = min(l.next, f.endsAt)
}

func (l *load) take(share float64) {
	l.spare -= share
	l.users--
	l.each = l.spare / l.users
}
