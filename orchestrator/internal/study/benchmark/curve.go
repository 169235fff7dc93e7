package benchmark

import (
	"slices"

	"gselab/switchd/units"
)

// A curve is a count that grows over time, and is straight between its readings.
type curve struct {
	times  []units.Time
	totals []float64
}

// add counts more at a time that is not before the last.
func (c *curve) add(now units.Time, more float64) { c.set(now, c.last()+more) }

func (c *curve) set(now units.Time, total float64) {
	c.times = append(c.times, now)
	c.totals = append(c.totals, total)
}

func (c *curve) last() float64 {
	if len(c.totals) == 0 {
		return 0
	}
	return c.totals[len(c.totals)-1]
}

func (c *curve) at(t units.Time) float64 {
	next, _ := slices.BinarySearch(c.times, t+1)
	switch next {
	case 0:
		return 0
	case len(c.times):
		return c.last()
	}
	share := float64(t-c.times[next-1]) / float64(c.times[next]-c.times[next-1])
	return c.totals[next-1] + share*(c.totals[next]-c.totals[next-1])
}

// bitRate is that of a curve of bytes, between two times.
func (c *curve) bitRate(from, to units.Time) float64 {
	return 8 * (c.at(to) - c.at(from)) / (to - from).Seconds()
}

func microseconds(t units.Time) float64 { return t.Nanoseconds() / 1e3 }
