package cct

import (
	"math"

	"gselab/switchd/device"
	"gselab/switchd/mechanism"
	"gselab/switchd/units"
)

// timerRate is the link rate that cct.timer is written for.
const timerRate = 100 * units.Gbps

// controlTable is InfiniBand's source: BECNs raise an index in a table of
// delays between packets, and a timer lowers it.
type controlTable struct {
	settings *device.CCTSettings
	line     units.Rate
	period   units.Time

	index int
	// lowerAt is the timer's next expiry, while the index is above its least.
	lowerAt units.Time
}

func newControl(c *mechanism.Chassis) mechanism.Congestion {
	s := settings.Of(c.Settings)
	return mechanism.Congestion{
		New:         func() mechanism.Controller { return &controlTable{settings: &s} },
		NewReceiver: mechanism.NotificationPoint(c),
	}
}

func (c *controlTable) Start(flow *mechanism.Flow, _ *mechanism.Limits) {
	period := float64(c.settings.Timer) * float64(timerRate) / float64(flow.LineRate)
	c.line, c.period, c.index = flow.LineRate, max(1, units.Time(period)), c.settings.Min
}

func (c *controlTable) Sent(p mechanism.Packet, limits *mechanism.Limits) {
	c.runTimer(p.Now)
	if c.index > 0 {
		packet := c.line.TimeFor(p.Wire)
		limits.Next = p.Now + packet + units.Time(float64(packet)*c.delay())
	}
}

// Feedback takes a CNP for a BECN.
func (c *controlTable) Feedback(f *mechanism.Feedback, _ *mechanism.Limits) {
	if f.Kind != mechanism.CNP {
		return
	}
	s := c.settings
	c.runTimer(f.Now)
	if c.index == s.Min {
		c.lowerAt = f.Now + c.period
	}
	c.index = min(c.index+s.Increase, s.Limit)
}

func (c *controlTable) runTimer(now units.Time) {
	if c.index > c.settings.Min {
		ticks := min(mechanism.Ticks(now, c.lowerAt, c.period), units.Time(c.index-c.settings.Min))
		c.index -= int(ticks)
		c.lowerAt += ticks * c.period
	}
}

// delay returns the table's entry at the index, in packet times.
func (c *controlTable) delay() float64 {
	s := c.settings
	last, place := float64(s.LastDelay), float64(c.index)/float64(s.Limit)
	switch s.Table {
	case "linear":
		return last * place
	case "quadratic":
		return last * place * place
	default: // each entry takes the same part off the rate
		return math.Pow(1+last, place) - 1
	}
}
