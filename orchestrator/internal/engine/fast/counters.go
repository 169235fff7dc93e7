package fast

import (
	"slices"

	"gselab/switchd/device"
	"gselab/switchd/node"
	"gselab/switchd/units"
)

const (
	// bytesPerReading is what the fabric must have carried for each node since a reading, for the next to cost little beside that.
	bytesPerReading = 64 * units.KiB
	// mostGrowth is the share of a sample's bytes by which queues may grow without being a sign of congestion.
	mostGrowth = 0.005
	// Beyond fillingGrowth, senders outrun the fabric. They have yet to meet a full buffer or the end of their windows.
	fillingGrowth = 0.1
)

// counters adds to the devices' own what they would have counted during skips.
type counters struct {
	*layout
	mesh *node.Mesh
	// added is by node.
	added []addition
	// owing has the samples with bytes that are not yet in added.
	owing []*sample
	row   []int64
}

// addition is what a node's next Status lacks.
type addition struct {
	// totals is a row, or nil. It keeps fractions, so that rare events add up.
	totals []float64
	// peaks and paths are what readings have taken from the device.
	peaks []number
	paths []device.PathRecord
}

// number is one in a node's row.
type number struct {
	index int
	value int64
}

// reading is the devices' own rows at one time, by when the fabric had carried so many message bytes.
type reading struct {
	rows    [][]int64
	at      units.Time
	carried units.Bytes
	// queued and goodput are sums over the rows.
	queued, goodput units.Bytes
}

// sample is what they counted between two readings. It is scaled by the bytes that are skipped on its strength.
type sample struct {
	counters *counters
	// counted has, by node, the totals that grew.
	counted     [][]number
	bytes, owed units.Bytes
	// waiting is the mean time in the queues, at its end.
	waiting units.Time
	// congested says that there were signs of congestion, controlled that a congestion control was told of it,
	// lossy that faults took frames, and filling that the queues grew fast.
	congested, controlled, lossy, filling bool
}

// isDue reports whether a reading is old enough to take the next.
func (c *counters) isDue(last *reading, carried units.Bytes) bool {
	return carried-last.carried >= bytesPerReading*units.Bytes(len(c.added))
}

// sampleSince replaces a reading, and returns what was counted since. The time is the fabric's.
func (c *counters) sampleSince(last *reading, now units.Time, carried units.Bytes) *sample {
	s := &sample{counters: c, counted: make([][]number, len(c.added))}
	if last.rows == nil {
		last.rows = make([][]int64, len(c.added))
	}
	var status node.Status
	var queued, goodput units.Bytes
	for id, n := range c.mesh.Nodes() {
		n.Status(now, &status)
		queued += status.BufferBytes
		goodput += status.NIC.GoodputBytes
		c.added[id].paths = append(c.added[id].paths, status.Paths...)
		c.row = c.read(&status.Counters, c.row)
		if last.rows[id] == nil {
			last.rows[id] = make([]int64, len(c.row))
		}
		c.compare(s, id, last.rows[id])
		copy(last.rows[id], c.row)
	}
	s.bytes = max(1, goodput-last.goodput)
	growth := float64(queued-last.queued) / float64(s.bytes)
	s.congested, s.filling = s.congested || growth > mostGrowth, growth > fillingGrowth
	s.waiting = rounded(float64(queued) / float64(s.bytes) * float64(now-last.at))
	last.at, last.carried, last.queued, last.goodput = now, carried, queued, goodput
	return s
}

// compare adds to a sample how the row of a node differs from an earlier one.
func (c *counters) compare(s *sample, id int, was []int64) {
	for i, value := range c.row {
		if value == 0 {
			continue
		}
		switch m := c.meaningAt(i); {
		case m == recentPeak:
			c.added[id].peaks = append(c.added[id].peaks, number{i, value})
		case m != other && value > was[i]:
			s.counted[id] = append(s.counted[id], number{i, value - was[i]})
			s.congested = s.congested || m != total
			s.controlled = s.controlled || m == feedback
			s.lossy = s.lossy || m == loss
		}
	}
	s.counted[id] = slices.Clip(s.counted[id])
}

func (s *sample) owe(bytes units.Bytes) {
	if s.owed == 0 {
		s.counters.owing = append(s.counters.owing, s)
	}
	s.owed += bytes
}

func (c *counters) extrapolate(nodes []node.Status) {
	for _, s := range c.owing {
		scale := float64(s.owed) / float64(s.bytes)
		for id, counted := range s.counted {
			added := &c.added[id]
			if added.totals == nil && counted != nil {
				added.totals = make([]float64, len(c.node)+len(nodes[id].Ports)*len(c.port))
			}
			for _, n := range counted {
				added.totals[n.index] += float64(scale * float64(n.value))
			}
		}
		s.owed = 0
	}
	c.owing = c.owing[:0]
}

// status is Node.Status for every node, with what has been added.
func (c *counters) status(now units.Time, into []node.Status) {
	c.mesh.Statuses(now, into)
	c.extrapolate(into)
	for id := range into {
		if added := &c.added[id]; added.totals != nil || len(added.peaks)+len(added.paths) > 0 {
			c.add(added, &into[id])
		}
	}
}

// add keeps the books of frames those of the simulated ones, but for the frames that it counts as dropped.
func (c *counters) add(added *addition, to *node.Status) {
	row := c.read(&to.Counters, c.row)
	for i, value := range added.totals {
		row[i] += int64(value)
	}
	for _, peak := range added.peaks {
		row[peak.index] = max(row[peak.index], peak.value)
	}
	simulated := to.Drops
	c.write(row, &to.Counters)
	for reason, drops := range to.Drops {
		to.Originated += drops - simulated[reason]
	}
	to.Paths = append(added.paths, to.Paths...)
	c.row, added.peaks, added.paths = row, added.peaks[:0], nil
}
