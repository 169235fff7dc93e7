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
)

// burst is what a connection keeps of its bursts.
type burst struct {
	parts parts
	// busy says that it has messages, as far as the observer has heard. If not, it has had none from idleSince on.
	busy, inBurst bool
	// isSimulated says that the burst counts among the simulated loads. It does while it is steady, too.
	isSimulated bool
	// spoiled says that this burst can be no record, and expiring that its end is scheduled.
	spoiled, expiring bool
	idleSince         units.Time
	// pause ends the burst. longestGap is between two messages, since the connection was last new to the fabric.
	pause, longestGap units.Time
	// served is when its last bytes were acknowledged. Of the burst so far, packets took simulatedTime, and replayedBytes had none.
	served, simulatedTime units.Time
	replayedBytes         units.Bytes

	current record
	records []*record
	// epoch is the one that the records and latencies are of.
	epoch int
}

// bursts follows those of all connections.
type bursts struct {
	*shared
	// simulated is how many of those under way are not withheld.
	simulated int
	// count is of all under way. There have been some since busySince, and for busyTime before that.
	count               int
	busyTime, busySince units.Time
	ends                schedule[*connection]
	// recording is false while faults bar skipping.
	recording bool
	// isControlled says that a congestion control with long timers has been at work.
	isControlled bool
	// repeats are the records that have replaced a like one, and firsts the others. Both wait to be judged.
	repeats, firsts []repeat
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

func (b *bursts) simulate(c *connection) {
	if !c.isSimulated {
		c.isSimulated = true
		c.parts.count(b.loads.simulated, 1)
		b.simulated++
	}
}

// enter forgets what was measured of the connection in an earlier epoch.
func (c *connection) enter(epoch int) {
	if c.epoch != epoch {
		c.epoch, c.records, c.latency, c.lag, c.starts = epoch, nil, latency{}, mean{}, 0
		c.spoiled = true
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

func (b *bursts) rest(since units.Time, c *connection) {
	c.idleSince = since
	if !c.expiring {
		c.expiring = true
		b.ends.push(since+c.pause, c.host.id, c)
	}
}

// hasEnded reports whether a connection has been idle for longer than it usually is.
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
	if c.isSimulated {
		if b.isControlled {
			c.doubtQuickerRecords()
		}
		c.isSimulated = false
		c.parts.count(b.loads.simulated, -1)
		b.simulated--
	}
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
	} else {
		// One that had its whole share of the host's links needs no second to confirm it.
		unhindered := rounded(float64(c.leastPerByte()*float64(r.bytes)) * float64(max(1, r.mean[0])))
		b.firsts = append(b.firsts, repeat{&r, unhindered + c.trip, r.time + c.trip})
	}
	c.records = slices.Insert(c.records[:min(len(c.records), mostRecords-1)], 0, &r)
}

// forget begins an epoch, as faults begin or cease to bar skipping.
func (b *bursts) forget(now units.Time, recording bool) {
	b.epoch++
	b.epochFrom, b.recording = now, recording
	b.repeats, b.firsts, b.mayReplay = nil, nil, false
}
