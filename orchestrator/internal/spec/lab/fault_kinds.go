package lab

import (
	"cmp"
	"slices"
	"strings"

	"gselab/switchd/config/spelling"
	"gselab/switchd/frame"
	"gselab/switchd/node"
	"gselab/switchd/units"
)

// FaultKind describes a kind of fault.
type FaultKind struct {
	Name string
	// Needs are the keys that must be given, and Takes those that may, beside at and for.
	Needs, Takes []string
	// Only is "host" or "switch" for a fault of a node that must be one.
	Only string

	// aim finds the target and the places that meet the fault, or notes a problem.
	aim func(*draft) bool
	// shape, if set, takes the kind's own keys, and says what capacity is left if any is.
	shape func(*draft, *node.Fault)
}

// FaultKinds lists the kinds of fault by name.
func FaultKinds() []FaultKind { return slices.Clone(faultKinds) }

var keys = strings.Fields

// faultKinds is the registry.
var faultKinds = []FaultKind{
	{Name: "bit-errors", Needs: keys("link ber"), Takes: keys("from probed"), aim: atReceivers, shape: shapeBitErrors},
	{Name: "black-hole", Needs: keys("link"), Takes: keys("from probed"), aim: atSenders},
	{Name: "buffer-shrink", Needs: keys("node by"), Only: "switch", aim: atNode, shape: shapeShrink},
	{Name: "corruption", Needs: keys("link rate"), Takes: keys("from probed"), aim: atReceivers, shape: shapeLoss},
	{Name: "delay", Needs: keys("link"), Takes: keys("delay jitter from"), aim: atReceivers, shape: shapeDelay},
	{Name: "drop-nth", Needs: keys("link frame"), Takes: keys("nth from"), aim: atSenders, shape: shapeDropNth},
	{Name: "flap", Needs: keys("link period"), Takes: keys("down from"), aim: atLink, shape: shapeFlap},
	{Name: "gsos-down", aim: atControllers},
	{Name: "link-down", Needs: keys("link"), Takes: keys("from probed"), aim: atLink},
	{Name: "loss", Needs: keys("link rate"), Takes: keys("burst from probed"), aim: atSenders, shape: shapeLoss},
	{Name: "node-down", Needs: keys("node"), aim: atNode},
	{Name: "node-freeze", Needs: keys("node"), Takes: keys("probed"), aim: atNode},
	{Name: "pause-storm", Needs: keys("node"), Takes: keys("priorities"), Only: "host", aim: atNode, shape: shapeStorm},
	{Name: "slow-link", Needs: keys("link rate"), Takes: keys("from"), aim: atSenders, shape: shapeSlowLink},
	{Name: "slow-receiver", Needs: keys("node rate"), Only: "host", aim: atNode, shape: shapeSlow},
}

// Example returns a value for one of the kind's keys.
func (k *FaultKind) Example(key string) string {
	switch {
	case key == "rate" && strings.HasPrefix(k.Name, "slow-"):
		return "100Gbps"
	case key == "node" && k.Only == "host":
		return "h0"
	}
	return faultKeys[key]
}

func shapeBitErrors(d *draft, met *node.Fault) { met.BER, d.injection.Capacity = d.BER, 1 }
func shapeShrink(d *draft, met *node.Fault)    { met.Rate, d.injection.Capacity = d.By, 1 }

func shapeLoss(d *draft, met *node.Fault) {
	share, err := units.ParseFraction(d.Rate)
	switch {
	case err != nil:
		d.entry.At("rate").Problemf("%v", err)
	case share > 1:
		d.entry.At("rate").Problemf("%s is too large; use at most 100%%", share)
	default:
		d.Rate, met.Rate, met.Burst, d.injection.Capacity = share.String(), share, d.Burst, 1-float64(share)
	}
}

func shapeDelay(d *draft, met *node.Fault) {
	if !d.given("delay") && !d.given("jitter") {
		d.entry.At("delay").Problemf("delay needs a delay or a jitter, as in delay: %s", faultKeys["delay"])
	}
	met.Delay, met.Jitter, d.injection.Capacity = d.Delay, d.Jitter, 1
}

func shapeDropNth(d *draft, met *node.Fault) {
	name, ok := spelling.Match(d.Frame, node.FrameTypes())
	if !ok {
		d.entry.At("frame").Problemf("%v", spelling.Unknown("type of frame", d.Frame, node.FrameTypes()))
	}
	d.Frame, d.Nth = name, cmp.Or(d.Nth, 1)
	met.Frame, met.Nth, d.injection.Capacity = d.Frame, d.Nth, 1
}

func shapeFlap(d *draft, met *node.Fault) {
	d.Down = cmp.Or(d.Down, d.Period/2)
	met.Period, met.Down = d.Period, d.Down
	if d.lab.realTime == nil {
		met.Until = min(met.Until, d.lab.file.Stop)
	} else if met.Until == units.Never { // such a lab does not stop, and the flaps must
		met.Until = met.At + min(units.MaxTime/node.MaxFlaps, d.Period)*node.MaxFlaps
		d.injection.Until = met.Until
	}
	switch {
	case d.Down >= d.Period:
		d.entry.At("down").Problemf("the link would never be up; make down shorter than the period of %s", d.Period)
	case (met.Until-met.At)/d.Period > node.MaxFlaps:
		d.entry.At("period").Problemf("the link would flap more than %d times; lengthen the period, or end the fault sooner with for", node.MaxFlaps)
	default:
		d.injection.Capacity = 1 - float64(d.Down)/float64(d.Period)
	}
}

func shapeStorm(d *draft, met *node.Fault) {
	if len(d.Priorities) == 0 {
		for priority := range frame.Priorities {
			d.Priorities = append(d.Priorities, priority)
		}
	}
	for _, priority := range d.Priorities {
		met.Priorities |= 1 << priority
	}
}

// slowest keeps the time of a frame, and of a pause, far from overflowing.
const slowest = 10 * units.Mbps

func shapeSlowLink(d *draft, met *node.Fault) {
	if d.injection.From != nil {
		met.Way = node.Outbound
	}
	shapeSlow(d, met)
}

// shapeSlow reads a rate, or a percentage of the target's own.
func shapeSlow(d *draft, met *node.Fault) {
	place := d.injection.Places[0]
	ports := d.graph.Nodes[place.Node].Ports
	if met.Kind == node.SlowLink {
		ports = ports[place.Port:][:1]
	}
	var full units.Rate
	for _, port := range ports {
		full += port.Rate
	}
	speed, err := units.ParseRate(d.Rate)
	if strings.HasSuffix(d.Rate, "%") {
		var share units.Fraction
		share, err = units.ParseFraction(d.Rate)
		speed = units.Rate(min(float64(share), 2)*float64(full) + 0.5)
	} else if d.lab.realTime != nil && speed > full {
		speed = d.lab.lowered(speed) // it was written for the link's own rate
	}
	least := slowest
	if d.lab.realTime != nil && speed > 0 {
		least, speed = slowestRate, max(speed, slowestRate)
	}
	switch {
	case err != nil:
		d.entry.At("rate").Problemf("%v", err)
	case speed < least || speed > full:
		d.entry.At("rate").Problemf("%s cannot be slowed to %s; give from %s to its %s", d.injection.Target, d.Rate, least, full)
	default:
		d.Rate, met.Speed, d.injection.Capacity = speed.String(), speed, float64(speed)/float64(full)
	}
}
