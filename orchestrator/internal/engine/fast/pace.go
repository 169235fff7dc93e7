package fast

import "gselab/switchd/units"

// A piece is served from when the one before it was, or from a round trip after its posting if that is later.
// In the latter case it is a start: its connection had run dry, and may have had to ask for the way again.

// pace is how long a connection takes, in picoseconds.
type pace struct{ perByte, perStart float64 }

// tally sums the pieces that a connection completed in some time.
type tally struct {
	pieces, starts int64
	// The pieces that were posted together with a start count as a part of it.
	queued, starting service
	// ends counts the messages with none to follow. smallest and largest are of all messages.
	ends              int64
	smallest, largest units.Bytes
	// longestGap is from a completion to the posting of the next start.
	longestGap units.Time
}

type service struct {
	bytes units.Bytes
	time  units.Time
}

func (s *service) add(other service) {
	s.bytes += other.bytes
	s.time += other.time
}

func (t *tally) add(other *tally) {
	if other.pieces == 0 {
		return
	}
	t.noteSizes(other.smallest, other.largest)
	t.longestGap = max(t.longestGap, other.longestGap)
	t.ends += other.ends
	t.pieces += other.pieces
	t.starts += other.starts
	t.queued.add(other.queued)
	t.starting.add(other.starting)
}

func (t *tally) noteSizes(smallest, largest units.Bytes) {
	if t.pieces == 0 {
		t.smallest = smallest
	}
	t.smallest, t.largest = min(t.smallest, smallest), max(t.largest, largest)
}

func (t *tally) bytes() units.Bytes { return t.queued.bytes + t.starting.bytes }

// pace takes the rate from the queued pieces, unless they are the fewer.
func (t *tally) pace() (p pace) {
	rated := t.queued
	if t.queued.bytes < t.starting.bytes {
		rated.add(t.starting)
	}
	p.perByte = max(0, float64(rated.time)/float64(rated.bytes))
	if t.starts > 0 {
		p.perStart = (float64(t.queued.time+t.starting.time) - p.timeFor(t.bytes())) / float64(t.starts)
	}
	return p
}

// timeFor's conversion forbids a fused multiply-add, which rounds differently on some CPUs.
func (p pace) timeFor(bytes units.Bytes) float64 { return float64(p.perByte * float64(bytes)) }

// meter measures a connection's pieces, on the fabric's clock.
type meter struct {
	// open is of the window under way, and windows of those before it.
	open    tally
	windows []tally
	// watched says that settling has the connection in its list.
	watched bool

	busySince, lastDone units.Time
	// lastStart was posted at startedAt. It tells what a start costs while the windows have none.
	lastStart service
	startedAt units.Time
	// starts counts them since the connection was last new to the fabric.
	starts int
}

func (c *connection) measure(now units.Time, p *piece) {
	s := service{p.size, now - max(p.posted+c.trip, c.lastDone)}
	c.open.noteSizes(p.whole, p.whole)
	c.open.pieces++
	if p.isLast {
		c.open.ends++
	}
	switch {
	case p.posted == c.startedAt && c.open.starts > 0:
		c.open.starting.add(s)
		c.lastStart.add(s)
	case p.posted+c.trip > c.lastDone:
		if c.starts > 0 {
			c.open.longestGap = max(c.open.longestGap, p.posted-c.lastDone)
		}
		c.open.starts++
		c.open.starting.add(s)
		c.starts++
		c.lastStart, c.startedAt = s, p.posted
	default:
		c.open.queued.add(s)
	}
	c.lastDone = now
}

// sum returns the tally of some windows.
func (m *meter) sum(from, to int) (t tally) {
	for i := from; i < to; i++ {
		t.add(&m.windows[i])
	}
	return t
}

// paceOver is the tally's pace, with the last start if it has none.
func (m *meter) paceOver(t *tally) pace {
	p := t.pace()
	if t.starts == 0 && m.starts > 1 {
		p.perStart = float64(m.lastStart.time) - p.timeFor(m.lastStart.bytes)
	}
	return p
}
