package gse

import (
	"cmp"

	"gselab/switchd/device"
	"gselab/switchd/frame"
	"gselab/switchd/internal/buffer"
	"gselab/switchd/internal/chassis"
	"gselab/switchd/internal/grant"
	"gselab/switchd/units"
)

// The values of gse.backpressure.
const (
	grainGSP = "gsp"
	grainOff = "off"
)

// The Opcode of a notice.
const (
	aboutGrants = iota
	aboutData
)

// baseThreshold is the queue at 100 Gb/s that is taken for congestion. It lies
// above what scheduled traffic builds at full load.
const baseThreshold = 192 * units.KB

// backpressure is the fine backpressure of 3.4. A GSF whose every way to a GSP
// is congested tells the neighbour that sent it a packet, and for how long; so
// there is no XON to lose. The neighbour turns to its other links, and with
// none left passes the word on. Only the ingress holds traffic back.
type backpressure struct {
	// held has what neighbours have said, and told what they have been told.
	held, told holds
	// thresholds is indexed by port.
	thresholds []units.Bytes
}

func (s *stage) startBackpressure() {
	if s.sprayer != nil {
		s.sprayer.ClearAt = s.clearAt
	}
	s.Handle(frame.Notice, s.takeNotice)
	for i := range s.Ports {
		threshold := BackpressureThreshold(s.Settings, s.Hardware, s.Buffer, s.Ports[i].Rate)
		if s.settings.Backpressure == grainOff {
			threshold = s.Settings.Switch.Buffer
		}
		s.thresholds = append(s.thresholds, threshold)
	}
}

// BackpressureThreshold returns gse.backpressure_threshold, or what suits a port of an idle switch. It must act before PFC does.
func BackpressureThreshold(s *device.Settings, h chassis.Hardware, idle *buffer.Buffer, rate units.Rate) units.Bytes {
	suited := min(chassis.Scale(baseThreshold, rate), idle.PauseThreshold(s.PFC.Alpha)/2)
	return cmp.Or(s.GSE.BackpressureThreshold, max(suited, 4*grant.Quantum(s, h)))
}

// congestion returns how long a port over its threshold needs to get to half of it, or zero.
func (s *stage) congestion(port *chassis.Port) units.Time {
	if queued, threshold := port.Counters.QueueBytes, s.thresholds[port.Index]; queued > threshold {
		return port.Rate.TimeFor(queued - threshold/2)
	}
	return 0
}

// clearAt returns when the way to a GSP by a port will be free of congestion, here and beyond.
func (s *stage) clearAt(now units.Time, gsp, port uint16) units.Time {
	return max(s.held.until(now, gsp, port), now+s.congestion(&s.Ports[port]))
}

// transit forwards a data packet as a GSF.
func (s *stage) transit(now units.Time, in *chassis.Port, f *frame.Frame) {
	gsp := f.GSE.DstGSP
	out := s.Route(now, f, gsp)
	s.Pass(now, out, f)
	if out == nil {
		return
	}
	until := s.clearAt(now, gsp, out.Index)
	if until <= now {
		return
	}
	if s.sprayer != nil {
		for _, port := range s.Table.Live(gsp) {
			until = min(until, s.clearAt(now, gsp, port))
		}
	}
	s.notify(now, &s.told, in, aboutData, gsp, until-now)
}

// notify tells a neighbour of a wait, unless it has been told of most of it.
func (s *stage) notify(now units.Time, told *holds, out *chassis.Port, about uint8, gsp uint16, wait units.Time) {
	if wait <= 0 || out.PeerRole != device.Switch || now+wait/2 <= told.until(0, gsp, out.Index) {
		return
	}
	told.set(gsp, out.Index, now+wait)
	f := s.Control(frame.Notice, out.Peer, nil)
	f.Opcode, f.GSE.DstGSP, f.Arg = about, gsp, nanoseconds(wait)
	if about == aboutData {
		s.stats.BackpressureNotices++
	} else {
		s.stats.Notices++
	}
	out.Send(now, f)
}

func (s *stage) takeNotice(now units.Time, in *chassis.Port, f *frame.Frame) {
	s.meterUngranted(now, in, f)
	table := &s.held
	if f.Opcode == aboutGrants {
		table = &s.grantsHeld
	}
	table.set(f.GSE.DstGSP, in.Index, now+duration(f.Arg))
	s.Consume(f)
}

// heldUntil returns when the ingress may send f; it may now if that is not later.
//
// Traffic that can take another link is not held. Otherwise the finer grain
// holds it until a way of its own clears, and the coarser holds all traffic to
// that GSP until every way has.
func (s *stage) heldUntil(now units.Time, f *frame.Frame) units.Time {
	gsp, coarse := f.GSE.DstGSP, s.settings.Backpressure == grainGSP
	live := s.Table.Live(gsp)
	if s.sprayer == nil && !coarse && len(live) > 0 {
		return s.clearAt(now, gsp, s.Route(now, f, gsp).Index)
	}
	first, last := units.Never, units.Time(0)
	for _, port := range live {
		until := s.clearAt(now, gsp, port)
		if until <= now && s.sprayer != nil {
			return 0
		}
		first, last = min(first, until), max(last, until)
	}
	if coarse {
		return last
	}
	return min(first, last)
}

// nanoseconds and duration convert to and from the times in control messages.
func nanoseconds(t units.Time) uint32 { return uint32(min(t, units.Second) / units.Nanosecond) }
func duration(ns uint32) units.Time   { return units.Time(ns) * units.Nanosecond }
