package chassis

import (
	"slices"

	"gselab/switchd/device"
	"gselab/switchd/frame"
	"gselab/switchd/units"
)

// Device is a chassis as an engine sees it. It implements device.Device by calling the mechanisms that are plugged in.
type Device Chassis

// AsDevice returns the same node.
func AsDevice(c *Chassis) *Device { return (*Device)(c) }

func (d *Device) chassis() *Chassis { return (*Chassis)(d) }

// Receive implements device.Device.
func (d *Device) Receive(now units.Time, port int, f *frame.Frame) {
	if port == len(d.Ports) {
		f.In = NoPort
		d.dispatch.FromKernel(now, f)
		return
	}
	in := &d.Ports[port]
	if d.dispatch.Decoder != nil {
		d.dispatch.Decoder(now, in, f)
	} else {
		Accept(d.chassis(), now, in, f)
	}
}

// Wake implements device.Device. The first timers are the ports' own.
func (d *Device) Wake(now units.Time, timer device.Timer) {
	if int(timer) < len(d.Ports) {
		d.Ports[timer].wake(now)
		return
	}
	t := d.timers[int(timer)-len(d.Ports)]
	t.at = units.Never
	t.due(now)
}

// Carrier implements device.Device.
func (d *Device) Carrier(now units.Time, port int, up bool) {
	p := &d.Ports[port]
	p.noCarrier, p.silent = !up, false
	d.chassis().updateLink(now, p)
}

// Snapshot implements device.Device.
func (d *Device) Snapshot(now units.Time, into *device.Counters) {
	for _, set := range d.gauges {
		set(now)
	}
	device.SampleCounters(into, &d.Counters)
	into.Ports = slices.Grow(into.Ports[:0], len(d.Ports))[:len(d.Ports)]
	for i := range d.Ports {
		d.Ports[i].sample(now, &into.Ports[i])
	}
}

// Held implements device.Device.
func (d *Device) Held() int {
	held := 0
	for i := range d.Ports {
		for lane := range d.Ports[i].lanes {
			held += d.Ports[i].lanes[lane].frames.Count()
		}
	}
	for _, count := range d.holders {
		held += count()
	}
	return held
}

// Impair implements device.Device.
func (d *Device) Impair(now units.Time, impairment device.Impairment) {
	d.Impairment = impairment
	for i, healthy := range d.Config.Ports {
		rate, ber := healthy.Rate, healthy.FEC.BER
		if i < len(impairment.Ports) {
			if worse := impairment.Ports[i].Rate; worse > 0 {
				rate = min(rate, worse)
			}
			ber = max(ber, impairment.Ports[i].BER)
		}
		d.Ports[i].setRate(rate)
		d.Ports[i].FEC.BER = ber
	}
	d.chassis().tellImpairment(now)
}
