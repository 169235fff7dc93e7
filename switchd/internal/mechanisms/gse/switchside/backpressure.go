package switchside

import (
	"cmp"
	"slices"

	"gselab/switchd/device"
	"gselab/switchd/frame"
	"gselab/switchd/internal/buffer"
	"gselab/switchd/internal/chassis"
	"gselab/switchd/internal/datapath"
	"gselab/switchd/internal/mechanisms/gse/grant"
	"gselab/switchd/internal/mechanisms/gse/message"
	"gselab/switchd/units"
)

// The values of gse.backpressure.
const (
	grainGSP = "gsp"
	grainOff = "off"
)

// baseThreshold is the queue at 100 Gb/s that is taken for congestion. It lies
// above what scheduled traffic builds at full load.
const baseThreshold = 192 * units.KB

// backpressure is the fine backpressure of 3.4. A GSF whose every way to a GSP
// is congested tells the neighbour that sent it a packet, and for how long; so
// there is no XON to lose. The neighbour turns to its other links, and with
// none left tells its own neighbour. Only the ingress holds traffic back.
type backpressure struct {
	sw    *datapath.Switch
	ports []chassis.Port
	// thresholds is indexed by port.
	thresholds []units.Bytes
	// sprays says that a packet may take any way to its GSP, and coarse that all ways to a GSP are held together.
	sprays, coarse bool
	notices        notices
}

func newBackpressure(sw *datapath.Switch, sprays bool) *backpressure {
	grain := sw.Settings.GSE.Backpressure
	b := &backpressure{
		sw: sw, ports: sw.Ports, sprays: sprays, coarse: grain == grainGSP,
		notices: newNotices(sw.Chassis, message.AboutData, &sw.Counters.GSE.BackpressureNotices),
	}
	for i := range sw.Ports {
		threshold := BackpressureThreshold(sw.Settings, sw.Hardware, sw.Buffer, sw.Ports[i].Rate)
		if grain == grainOff {
			threshold = sw.BufferSize()
		}
		b.thresholds = append(b.thresholds, threshold)
	}
	chassis.KeepWarm(sw.Chassis, b)
	chassis.KeepTableWarm(sw.Chassis, b.thresholds)
	return b
}

// BackpressureThreshold returns gse.backpressure_threshold, or what suits a port of an idle switch. It must act before PFC does.
func BackpressureThreshold(s *device.Settings, h chassis.Hardware, idle *buffer.Buffer, rate units.Rate) units.Bytes {
	suited := min(chassis.Scale(baseThreshold, rate), buffer.PauseThreshold(idle, s.PFC.Alpha)/2)
	return cmp.Or(s.GSE.BackpressureThreshold, max(suited, 4*grant.Quantum(s, h)))
}

// congestion returns how long a port over its threshold needs to get to half of it, or zero.
func (b *backpressure) congestion(port *chassis.Port) units.Time {
	if queued, threshold := port.Counters.QueueBytes, b.thresholds[port.Index]; queued > threshold {
		return port.Rate.TimeFor(queued - threshold/2)
	}
	return 0
}

// clearAt returns when the way to a GSP by a port will be free of congestion, here and beyond.
func (b *backpressure) clearAt(now units.Time, gsp, port uint16) units.Time {
	return max(b.notices.received.until(now, gsp, port), now+b.congestion(&b.ports[port]))
}

func (b *backpressure) anyWayCongested(now units.Time, gsp uint16) bool {
	return slices.ContainsFunc(b.sw.Table.Live(gsp), func(port uint16) bool { return b.clearAt(now, gsp, port) > now })
}

// report tells the neighbour at a port that its packet's way is congested until a time, unless the next may take a clear one.
func (b *backpressure) report(now units.Time, to *chassis.Port, gsp uint16, until units.Time) {
	if b.sprays {
		for _, port := range b.sw.Table.Live(gsp) {
			until = min(until, b.clearAt(now, gsp, port))
		}
	}
	b.notices.send(now, to, gsp, until-now)
}

// heldUntil returns when the ingress may send f; it may now if that is not later.
//
// Traffic that can take another link is not held. Otherwise the finer grain
// holds it until a way of its own clears, and the coarser holds all traffic to
// that GSP until every way has.
func (b *backpressure) heldUntil(now units.Time, f *frame.Frame) units.Time {
	gsp := f.GSE.DstGSP
	live := b.sw.Table.Live(gsp)
	if !b.sprays && !b.coarse && len(live) > 0 {
		return b.clearAt(now, gsp, b.sw.Route(now, f, gsp).Index)
	}
	first, last := units.Never, units.Time(0)
	for _, port := range live {
		until := b.clearAt(now, gsp, port)
		if until <= now && b.sprays {
			return 0
		}
		first, last = min(first, until), max(last, until)
	}
	if b.coarse {
		return last
	}
	return min(first, last)
}
