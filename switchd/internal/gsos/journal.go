package gsos

import (
	"slices"

	"gselab/switchd/internal/routing"
	"gselab/switchd/units"
)

// maxChanges bounds what a switch remembers for a controller that does not answer.
const maxChanges = 4096

// journal holds a switch's records until the controller has confirmed them.
type journal struct {
	*neighbours
	// table is nil until the switch runs.
	table *routing.Table

	pending []record
	// serial is the number of pending[0].
	serial  int
	changes int
	// open is set once a controller has been heard of.
	open bool
	// overflowed says that changes were lost, which a new survey must make good.
	overflowed bool

	// links and hops are the latest state of each port and prefix.
	links []record
	hops  [][]uint16
}

// survey records the whole of the present state. It replaces an unconfirmed survey.
func (j *journal) survey(now units.Time) {
	j.serial += len(j.pending)
	j.pending = slices.DeleteFunc(j.pending, func(r record) bool { return !r.change })
	j.open, j.overflowed = true, false
	for port := range j.links {
		j.links[port].change = false
		j.add(j.links[port])
	}
	j.hops = nil
	j.noteNextHops(now)
}

func (j *journal) add(r record) {
	switch {
	case !j.open:
		return
	case r.change && j.changes == maxChanges:
		j.overflowed = true
		j.Counters.GSOS.LostPathRecords++
		return
	case r.change:
		j.changes++
	}
	j.pending = append(j.pending, r)
}

// noteLink records the state of a port, if that is news.
func (j *journal) noteLink(now units.Time, index uint16) {
	port, peer, was := &j.Ports[index], &j.on[index], &j.links[index]
	if was.up == port.Up && was.heard == peer.heard && was.peer == peer.identity {
		return
	}
	*was = record{
		at: now, change: was.up != port.Up, port: index, up: port.Up,
		heard: peer.heard, peer: peer.identity, rate: port.Rate, delay: port.LongestDelay(),
	}
	j.add(*was)
}

// noteNextHops records those that have changed. Prefixes in a row that share them take one record.
func (j *journal) noteNextHops(now units.Time) {
	if j.table == nil {
		return
	}
	change := j.hops != nil
	if !change {
		j.hops = make([][]uint16, len(j.Directory.Prefixes))
	}
	var runs []record
	for i := range j.hops {
		prefix := uint16(i)
		live := j.table.Live(prefix)
		if slices.Equal(live, j.hops[i]) && (change || len(j.table.Configured(prefix)) == 0) {
			continue
		}
		j.hops[i] = slices.Clone(live)
		if last := len(runs) - 1; last >= 0 && runs[last].last == prefix-1 && slices.Equal(live, j.hops[i-1]) {
			runs[last].last, j.hops[i] = prefix, j.hops[i-1]
		} else {
			runs = append(runs, record{at: now, change: change, nextHops: true, first: prefix, last: prefix, live: bitmapOf(live)})
		}
	}
	for _, r := range runs {
		j.add(r)
	}
}

// batch returns the oldest records, as many as a report holds.
func (j *journal) batch() []record {
	size := 0
	for i := range j.pending {
		size += j.pending[i].size()
		if size > chunkSize {
			return j.pending[:i]
		}
	}
	return j.pending
}

// confirm forgets the records before a serial number.
func (j *journal) confirm(now units.Time, serial int) {
	for ; j.serial < serial && len(j.pending) > 0; j.serial++ {
		if j.pending[0].change {
			j.changes--
		}
		j.pending = j.pending[1:]
	}
	if j.overflowed && len(j.pending) == 0 {
		j.survey(now)
	}
}
