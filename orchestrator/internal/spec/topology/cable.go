package topology

import (
	"cmp"
	"reflect"
	"slices"
	"strings"

	"gselab/switchd/device"
	"gselab/switchd/units"
)

// The bounds of a Cable's keys, for values that are derived or come from a file.
const (
	slowestRate   = units.Mbps
	fastestRate   = 12_800 * units.Gbps
	shortestDelay = units.Nanosecond
	longestDelay  = 100 * units.Millisecond
	maxParallel   = 64
)

var defaultCable = Cable{Rate: 100 * units.Gbps, Delay: units.Microsecond}

// Cable describes a link, the same in both directions. What it leaves out is inherited.
type Cable struct {
	Rate  units.Rate `yaml:"rate" min:"1Mbps" max:"12.8Tbps" help:"Speed in each direction."`
	Delay units.Time `yaml:"delay" min:"1ns" max:"100ms" help:"One-way propagation delay."`
	FEC   device.FEC `yaml:",inline"`
	// Zeroed has the keys that are zero on purpose, such as ber: 0, and so not inherited.
	Zeroed []string `yaml:",zeroed"`
}

// or returns c with what it leaves out taken from fallback.
func (c Cable) or(fallback Cable) Cable {
	if c.Rate == 0 {
		c.Rate = fallback.Rate
	}
	if c.Delay == 0 {
		c.Delay = fallback.Delay
	}
	for field, value := range reflect.ValueOf(&c.FEC).Elem().Fields() {
		key, _, _ := strings.Cut(field.Tag.Get("yaml"), ",")
		if value.IsZero() && !slices.Contains(c.Zeroed, key) {
			value.Set(reflect.ValueOf(fallback.FEC).FieldByIndex(field.Index))
		}
	}
	return c
}

func (c Cable) given() bool { return !reflect.ValueOf(c).IsZero() }

func (c Cable) plug(port *device.Port) { port.Rate, port.Delay, port.FEC = c.Rate, c.Delay, c.FEC }

// Bundle is the links between two nodes.
type Bundle struct {
	Cable    `yaml:",inline"`
	Parallel int `yaml:"parallel,omitempty" min:"1" max:"64" help:"Links side by side between the same two nodes. uplink does not inherit it from link."`
}

func (b Bundle) or(fallback Bundle) Bundle {
	return Bundle{b.Cable.or(fallback.Cable), cmp.Or(b.Parallel, fallback.Parallel, 1)}
}

func (b Bundle) given() bool { return b.Cable.given() || b.Parallel > 0 }
