package fast

import "gselab/switchd/units"

// record is the course of a burst.
type record struct {
	service
	// segments grow in length, as a burst changes most at its start.
	segments   []segment
	mean, peak load

	confirmed int
	// replays is how many more bursts it may stand for, and sample what the devices counted during one.
	replays int
	sample  *sample
}

type segment struct {
	service
	// end is the bytes of the burst up to its end.
	end units.Bytes
	// size is that of its largest message.
	size units.Bytes
	load load
}

func (r *record) extend(s service, size units.Bytes, now load) {
	last := len(r.segments) - 1
	if last < 0 || 3*r.segments[last].bytes >= r.bytes {
		r.segments = append(r.segments, segment{})
		last++
	}
	open := &r.segments[last]
	r.add(s)
	open.add(s)
	open.end, open.size = r.bytes, max(open.size, size)
	open.load.mix(&now, float32(s.bytes)/float32(open.bytes))
	r.mean.mix(&now, float32(s.bytes)/float32(r.bytes))
	for i := range now {
		r.peak[i] = max(r.peak[i], now[i])
	}
}

// segmentAt returns the one that has the byte after so many, or nil if the burst has outgrown the record.
func (r *record) segmentAt(bytes units.Bytes) *segment {
	for i := range r.segments {
		if bytes < r.segments[i].end {
			return &r.segments[i]
		}
	}
	if float64(bytes) < (1+sizeTolerance)*float64(r.bytes) {
		return &r.segments[len(r.segments)-1]
	}
	return nil
}

// suits reports whether the record has had a message like a connection's first, at this point of a burst.
func (r *record) suits(c *connection) bool {
	m, s := c.messages.at(0), r.segmentAt(c.current.bytes)
	if s == nil || m.size > 2*s.size || c.current.bytes == 0 && 2*m.size < s.size {
		return false
	}
	return float64(c.current.bytes+m.left) <= (1+sizeTolerance)*float64(r.bytes)
}

// nearestRecord returns the trusted one that best fits a connection's first message under a load, and has met as much load.
func (c *connection) nearestRecord(now *load) (nearest *record, distance float32) {
	for _, r := range c.records {
		if r.replays == 0 && r != c.replaying || !r.suits(c) || r.isExceededBy(now) {
			continue
		}
		d := r.segmentAt(c.current.bytes).load.distance(now)
		if nearest == nil || d < distance || d == distance && r == c.replaying {
			nearest, distance = r, d
		}
	}
	return nearest, distance
}

func (r *record) isExceededBy(now *load) bool {
	for i := range now {
		if excess(i, now[i], r.peak[i]) > loadTolerance {
			return true
		}
	}
	return false
}
