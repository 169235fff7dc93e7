package fast

import (
	"math"
	"slices"

	"gselab/switchd/units"
)

// A burst is a connection's messages up to a pause. One that was simulated leaves a record of how long its bytes took.
// If the next, of the same size and under the same load, took as long, later ones are replayed from that record.
const (
	// A pause is pauseTrips round trips, and twice the time of the last message or of pauseBytes of it.
	pauseTrips, pauseBytes = 4, units.MiB
	mostRecords            = 4
	// Two bursts are alike if their sizes differ by sizeTolerance, and their loads by loadTolerance.
	sizeTolerance, loadTolerance = 0.05, 0.3
	// mostReplayed is the share of a burst that may have been replayed, before its load turned out to be new.
	mostReplayed = 0.2

	// The bursts that ended together are trusted together. Their times may differ from the last by mostChange.
	mostChange = 0.15
	// They are replayed so often that the change, if it is a trend, comes to replayDrift of the lab's time.
	replayDrift = 0.03
	// leastBusy is the least share of that time that the fabric is taken to be busy for.
	leastBusy = 0.1
	// mostReplays is for each time that a record has been confirmed, squared.
	mostReplays = 32
)

// burst is what a connection keeps of its bursts.
type burst struct {
	parts parts
	// busy says that it has messages, as far as the observer has heard. If not, it has had none from idleSince on.
	busy, inBurst bool
	// spoiled says that this burst can be no record, and expiring that its end is scheduled.
	spoiled, expiring bool
	idleSince         units.Time
	// pause ends the burst. longestGap is between two messages, since the connection was last new to the fabric.
	pause, longestGap units.Time
	// served is the done of the last news. Of the time up to then, packets took simulatedTime.
	served, simulatedTime units.Time
	replayedBytes         units.Bytes

	current record
	records []*record
	// epoch is the one that the records and latencies are of.
	epoch int
}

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

// bursts follows those of all connections.
type bursts struct {
	loads *loads
	// count is of those under way. There have been some for busyTime, and since busySince.
	count               int
	busyTime, busySince units.Time
	ends                schedule[*connection]
	// A new epoch begins with each fault, and makes all records void. recording is false while faults bar skipping.
	epoch     int
	recording bool
	// repeats are the records that have replaced a like one, and wait to be judged.
	repeats []repeat
	// trusts says that some record of this epoch has been trusted.
	trusts bool
}

type repeat struct {
	record        *record
	before, after units.Time
}

// begin reports whether the connection is new to the fabric, or has been away for longer than it was measured.
func (b *bursts) begin(now units.Time, c *connection, simulating bool) (isNew bool) {
	gap := now - c.idleSince
	isNew = !c.inBurst && (c.pause == 0 || gap > 2*c.simulatedTime)
	if isNew && !c.steady {
		c.longestGap = 0
	} else if simulating {
		c.longestGap = max(c.longestGap, gap)
	}
	if c.inBurst {
		return false
	}
	c.enter(b.epoch)
	c.inBurst, c.spoiled = true, !b.recording || !c.lasting || c.steady
	c.current = record{segments: c.current.segments[:0]}
	c.simulatedTime, c.replayedBytes, c.pause = 0, 0, pauseTrips*c.trip
	c.parts.count(b.loads.all, 1)
	if b.count == 0 {
		b.busySince = now
	}
	b.count++
	return isNew
}

// enter forgets what is known of the connection from before a fault.
func (c *connection) enter(epoch int) {
	if c.epoch != epoch {
		c.epoch, c.records, c.latency, c.spoiled = epoch, nil, latency{}, true
	}
}

func (b *bursts) serve(n *news) {
	c := n.connection
	s := service{n.bytes, n.done - max(n.posted+c.trip, c.served)}
	c.served = n.done
	if n.empties {
		c.pause = pauseTrips*c.trip + units.Time(2*float64(max(0, s.time))*float64(min(n.size, pauseBytes))/float64(s.bytes))
	}
	switch n.kind {
	case simulated:
		c.simulatedTime += s.time
	case replayed:
		c.replayedBytes += s.bytes
	}
	if c.spoiled {
		c.current.add(s)
	} else {
		c.current.extend(s, n.size, b.loads.on(&c.parts))
	}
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

func (b *bursts) rest(since units.Time, c *connection) {
	c.idleSince = since
	if !c.expiring {
		c.expiring = true
		b.ends.push(since+c.pause, c.host.id, c)
	}
}

// hasEnded reports whether a connection has been idle for longer than is its habit.
func (c *connection) hasEnded(now units.Time) bool { return !c.busy && now >= c.endsAt() }

func (c *connection) endsAt() units.Time { return c.idleSince + c.pause + 2*c.longestGap }

// expire ends the bursts whose pause is over.
func (b *bursts) expire(now units.Time) {
	for b.ends.next() <= now {
		due := b.ends.pop()
		c := due.item
		c.expiring = false
		switch {
		case c.busy:
		case c.idleSince+c.pause > due.at:
			b.rest(c.idleSince, c)
		default:
			b.end(due.at, c)
		}
	}
}

func (b *bursts) end(now units.Time, c *connection) {
	c.inBurst, c.replaying = false, nil
	c.parts.count(b.loads.all, -1)
	b.count--
	if b.count == 0 {
		b.busyTime += now - b.busySince
	}
	c.enter(b.epoch)
	if !c.spoiled && float64(c.replayedBytes) <= mostReplayed*float64(c.current.bytes) {
		b.keep(c)
	}
}

// keep makes the burst that has ended a record, in the place of one like it or of the oldest.
func (b *bursts) keep(c *connection) {
	r := c.current
	r.segments = slices.Clone(r.segments)
	like := slices.IndexFunc(c.records, func(old *record) bool {
		return math.Abs(float64(old.bytes-r.bytes)) <= sizeTolerance*float64(r.bytes) && old.mean.distance(&r.mean) <= loadTolerance
	})
	if like >= 0 {
		old := c.records[like]
		r.confirmed = old.confirmed
		b.repeats = append(b.repeats, repeat{&r, old.time + c.trip, r.time + c.trip})
		c.records = slices.Delete(c.records, like, like+1)
	}
	c.records = slices.Insert(c.records[:min(len(c.records), mostRecords-1)], 0, &r)
}

// judge trusts the repeats if they took as long as the bursts before them, in sum and at the slowest, which others wait for.
func (b *bursts) judge(now units.Time, counted *sample) {
	var before, after, longestBefore, longestAfter float64
	for _, r := range b.repeats {
		before, after = before+float64(r.before), after+float64(r.after)
		longestBefore, longestAfter = max(longestBefore, float64(r.before)), max(longestAfter, float64(r.after))
	}
	change := max(math.Abs(after/before-1), math.Abs(longestAfter/longestBefore-1))
	busy := max(leastBusy, float64(b.busyTime)/float64(now))
	for _, r := range b.repeats {
		if change > mostChange {
			r.record.confirmed = 0
			continue
		}
		r.record.confirmed++
		times := float64(r.record.confirmed)
		r.record.replays, r.record.sample = int(min(mostReplays*times*times, times*replayDrift/(change*busy))), counted
		b.trusts = b.trusts || r.record.replays > 0
	}
	b.repeats = nil
}

// forget begins an epoch.
func (b *bursts) forget() {
	b.epoch++
	b.repeats, b.trusts = nil, false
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

// nearestRecord returns the trusted one that best fits the connection's next message, of this size, under a load.
// It passes over those that never met such a load, or such messages.
func (c *connection) nearestRecord(size units.Bytes, now *load) (nearest *record, in *segment, distance float32) {
	for _, r := range c.records {
		if r.replays == 0 && r != c.replaying {
			continue
		}
		s := r.segmentAt(c.current.bytes)
		if s == nil || size > 2*s.size || c.current.bytes == 0 && 2*size < s.size || r.isExceededBy(now) {
			continue
		}
		if d := s.load.distance(now); nearest == nil || d < distance {
			nearest, in, distance = r, s, d
		}
	}
	return nearest, in, distance
}

func (r *record) isExceededBy(now *load) bool {
	for i := range now {
		if now[i]*(1-loadTolerance) > r.peak[i] {
			return true
		}
	}
	return false
}
