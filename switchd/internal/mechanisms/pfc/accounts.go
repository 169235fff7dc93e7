package pfc

import (
	"gselab/switchd/device"
	"gselab/switchd/frame"
	"gselab/switchd/internal/buffer"
	"gselab/switchd/internal/chassis"
	"gselab/switchd/internal/flowcontrol"
	"gselab/switchd/mechanism"
	"gselab/switchd/units"
)

// pfc is the half of 802.1Qbb that sends XOFF and XON; package flowcontrol has the half that obeys.
//
// Each port and lossless priority has an account. It draws on the shared pool
// up to a threshold. The first frame past that goes into the account's
// headroom and sends XOFF; XON follows when the headroom is empty again and the
// account is some way below the threshold. 802.3x is the same with one account
// for all of a port's priorities.
type pfc struct {
	chassis  *chassis.Chassis
	buffer   *buffer.Buffer
	settings device.PFCSettings
	kind     frame.Kind
	lossless uint8
	// accounts holds len(settings.Priorities) entries per port; slot finds a priority's.
	accounts []account
	slot     [frame.Priorities]uint8
	renewal  *chassis.Timer
}

type account struct {
	shared, inHeadroom, headroom units.Bytes
	// renewAt is when XOFF must be repeated, and zero while the peer may send.
	renewAt units.Time
}

func newPFC(c *chassis.Chassis, b *buffer.Buffer) mechanism.FlowControl {
	return newPausing(c, b, frame.PFC, c.Settings.PFC, flowcontrol.Mask(c.Settings.PFC.Priorities))
}

func newPause(c *chassis.Chassis, b *buffer.Buffer) mechanism.FlowControl {
	oneAccount := c.Settings.PFC
	oneAccount.Priorities = []int{0}
	return newPausing(c, b, frame.Pause, oneAccount, flowcontrol.AllPriorities)
}

func newPausing(c *chassis.Chassis, b *buffer.Buffer, kind frame.Kind, settings device.PFCSettings, lossless uint8) mechanism.FlowControl {
	lossless &^= c.Reserved
	flowcontrol.ObeyPauses(c, kind, lossless)
	if b == nil {
		return flowcontrol.NewHostPauses(c, kind, lossless)
	}
	p := &pfc{chassis: c, buffer: b, settings: settings, kind: kind, lossless: lossless}
	buffer.Fix(b, p.settings.Threshold)
	for slot, priority := range p.settings.Priorities {
		p.slot[priority] = uint8(slot)
	}
	p.accounts = make([]account, 0, len(c.Ports)*len(p.settings.Priorities))
	for _, port := range c.Config.Ports {
		headroom := headroomOf(c.Settings, c.Hardware, port)
		for range p.settings.Priorities {
			p.accounts = append(p.accounts, account{headroom: headroom})
			b.SetAside(headroom)
		}
	}
	chassis.KeepWarm(c, p)
	chassis.KeepTableWarm(c, p.accounts)
	p.renewal = c.NewTimer(p.renew)
	c.OnCarrier(p.carrier)
	return p
}

// headroomOf returns the memory that a port has for each lossless priority.
func headroomOf(s *device.Settings, h chassis.Hardware, port device.Port) units.Bytes {
	if s.PFC.Headroom > 0 {
		return s.PFC.Headroom
	}
	return neededHeadroom(s, h, port)
}

// neededHeadroom returns the most that can arrive once a port decides on XOFF:
// the cable both ways, the switch's pipeline, the pause frame, and three full
// frames (the one that crossed the threshold, the one that XOFF waits behind,
// and the one that the peer had begun).
func neededHeadroom(s *device.Settings, h chassis.Hardware, port device.Port) units.Bytes {
	underWay := port.Rate.BytesIn(2*port.LongestDelay() + s.Switch.Latency + s.GSE.ParseDelay)
	wire := underWay + 3*h.LargestFrame(s) + frame.MinSize + frame.PreambleAndGap
	// A small frame from a host is charged for a header that can outweigh its preamble and gap.
	return wire * (frame.MinSize + max(units.Bytes(h.Header.Overhead()), frame.PreambleAndGap)) / (frame.MinSize + frame.PreambleAndGap)
}

func (p *pfc) Lossless() uint8 { return p.lossless }

// Hold does nothing: a switch pauses only for its accounts.
func (p *pfc) Hold(units.Time, uint8) {}

func (p *pfc) account(port uint16, priority uint8) *account {
	return &p.accounts[int(port)*len(p.settings.Priorities)+int(p.slot[priority])]
}

func (p *pfc) threshold(port uint16) units.Bytes {
	return buffer.PortThreshold(p.buffer, port, p.settings.Alpha)
}

func (p *pfc) Admit(now units.Time, f *frame.Frame) bool {
	a, cost := p.account(f.In, f.Priority), p.buffer.Cost(f)
	if a.shared+cost <= p.threshold(f.In) && p.buffer.TakeShared(cost) {
		a.shared += cost
		return true
	}
	if a.renewAt == 0 {
		p.pause(now, f.In, f.Priority)
	}
	if a.inHeadroom+cost > a.headroom {
		return false
	}
	a.inHeadroom += cost
	p.buffer.TakeAside(cost)
	return true
}

func (p *pfc) Release(now units.Time, f *frame.Frame) {
	a, cost := p.account(f.In, f.Priority), p.buffer.Cost(f)
	fromHeadroom := min(cost, a.inHeadroom)
	a.inHeadroom -= fromHeadroom
	a.shared -= cost - fromHeadroom
	p.buffer.ReturnAside(fromHeadroom)
	p.buffer.ReturnShared(cost - fromHeadroom)
	if a.renewAt != 0 && p.relieved(f.In, a) {
		p.resume(now, f.In, f.Priority)
	}
}

func (p *pfc) relieved(port uint16, a *account) bool {
	return a.inHeadroom == 0 && (a.shared == 0 || a.shared+p.settings.ResumeOffset <= p.threshold(port))
}

func (p *pfc) pause(now units.Time, port uint16, priority uint8) {
	a := p.account(port, priority)
	a.renewAt = now + flowcontrol.RenewalTime(&p.chassis.Ports[port], p.settings.Quanta)
	p.renewal.NoLaterThan(a.renewAt)
	p.send(now, port, priority, p.settings.Quanta)
}

func (p *pfc) resume(now units.Time, port uint16, priority uint8) {
	p.account(port, priority).renewAt = 0
	p.send(now, port, priority, 0)
}

func (p *pfc) send(now units.Time, port uint16, priority uint8, quanta int) {
	flowcontrol.SendPause(now, p.chassis, &p.chassis.Ports[port], p.kind, 1<<priority, quanta)
}

// renew repeats the XOFFs that are half spent, or ends them if the threshold has risen.
func (p *pfc) renew(now units.Time) {
	count := len(p.settings.Priorities)
	for i := range p.accounts {
		a := &p.accounts[i]
		port, priority := uint16(i/count), uint8(p.settings.Priorities[i%count])
		switch {
		case a.renewAt == 0:
		case a.renewAt > now:
			p.renewal.NoLaterThan(a.renewAt)
		case p.relieved(port, a):
			p.resume(now, port, priority)
		default:
			p.pause(now, port, priority)
		}
	}
}

// Review implements flowcontrol.Reviewer. It moves what is in headroom to the shared pool, where that has room.
func (p *pfc) Review(now units.Time) (paused bool) {
	count := len(p.settings.Priorities)
	for i := range p.accounts {
		a, port := &p.accounts[i], uint16(i/count)
		if a.renewAt == 0 || p.chassis.Ports[port].PeerRole != device.Switch {
			continue
		}
		if a.shared+a.inHeadroom > p.threshold(port) || a.inHeadroom > p.buffer.Free() {
			paused = true
			continue
		}
		p.buffer.ReturnAside(a.inHeadroom)
		p.buffer.TakeShared(a.inHeadroom)
		a.shared, a.inHeadroom = a.shared+a.inHeadroom, 0
		p.resume(now, port, uint8(p.settings.Priorities[i%count]))
	}
	return paused
}

// carrier repeats XOFF on a link that has come back, as its peer has forgotten it.
func (p *pfc) carrier(now units.Time, port *chassis.Port) {
	for _, priority := range p.settings.Priorities {
		if port.Up && p.account(port.Index, uint8(priority)).renewAt != 0 {
			p.pause(now, port.Index, uint8(priority))
		}
	}
}
