package fibrechannel

import (
	"slices"

	"gselab/switchd/frame"
	"gselab/switchd/internal/chassis"
	"gselab/switchd/internal/nic"
	"gselab/switchd/units"
)

const leastSilence = 50 * units.Microsecond

// credit is end-to-end credit. Every frame takes one, and the far port gives it
// back with an ACK whatever its transport makes of the frame. So credit does not
// depend on how the transport recovers, and the answer to a READ has it too.
type credit struct {
	*nic.NIC
	status   status
	credited uint8
	accounts map[uint64]*account
	inOrder  []*account
	// latest has the last packet from each source and priority, whose ACK may be asked for again.
	latest map[uint64]stamp
	timer  *chassis.Timer
}

type account struct {
	dst   uint32
	limit int
	// sent has, from head on, the frames that hold a credit, oldest first.
	sent []stamp
	head int
	// A sender that is out of credit asks for the last ACK again at askAt, and then every interval.
	askAt, interval units.Time
	// heardAt is when an ACK last freed a credit.
	heardAt units.Time
	// patience ends before the transport resends, so that it then finds credit.
	patience units.Time
	priority uint8
	asks     uint16
}

// stamp tells a frame from the others. Those of one source port take one path.
type stamp struct {
	at         units.Time
	qp, psn    uint32
	sourcePort uint16
}

// newCredit returns the admission by end-to-end credit.
func newCredit(n *nic.NIC) nic.Admission {
	c := &credit{
		NIC: n, status: status{config: n.Config}, credited: ^prioritiesOf(n.Settings, classDatagram),
		accounts: map[uint64]*account{}, latest: map[uint64]stamp{},
	}
	c.timer = n.NewTimer(c.recoverAll)
	n.OnSnapshot(c.countOut)
	return c
}

func (c *credit) countOut(units.Time) {
	stats := &c.Counters.FibreChannel
	stats.CreditsOut = 0
	for _, a := range c.inOrder {
		stats.CreditsOut += int64(len(a.sent) - a.head)
	}
}

func (c *credit) find(dst uint32, priority uint8) *account {
	return c.accounts[pair{dst: dst, priority: priority}.number()]
}

func (*credit) Demand(units.Time, uint32, uint8, units.Bytes) {}

func (c *credit) Admits(dst uint32, priority uint8, _ units.Bytes) bool {
	a := c.find(dst, priority)
	return a == nil || !a.spent()
}

func (c *credit) Sent(now units.Time, f *frame.Frame) {
	c.status.thin(now, f)
	if !has(c.credited, f.Priority) || !isPacket(f) {
		return
	}
	a := c.find(f.Dst, f.Priority)
	if a == nil {
		trip := roundTrip(c.Chassis, f.Dst)
		a = &account{dst: f.Dst, priority: f.Priority, limit: creditFor(c.Config, c.Hardware, trip), interval: max(leastSilence, 4*trip)}
		a.patience = nic.AckTimeout(c.Config, f.Dst) / 2
		c.accounts[pair{dst: f.Dst, priority: f.Priority}.number()], c.inOrder = a, append(c.inOrder, a)
	}
	if 2*a.head >= len(a.sent) {
		a.sent, a.head = slices.Delete(a.sent, 0, a.head), 0
	}
	a.sent, a.askAt = append(a.sent, stamp{now, f.QP, f.PSN, f.SrcPort}), now+a.interval
	c.recover(now, a)
}

func (c *credit) Receive(now units.Time, f *frame.Frame) {
	switch {
	case isPacket(f) && has(c.credited, f.Priority):
		last := stamp{psn: f.PSN, sourcePort: f.SrcPort}
		c.latest[pair{dst: f.Src, priority: f.Priority}.number()] = last
		c.sendAck(now, f.Src, f.Priority, last)
	case f.Kind == frame.Circuit && f.Opcode == opAck:
		c.takeAck(now, f)
	}
}

// takeAck takes an ACK, or a request for the last one again.
func (c *credit) takeAck(now units.Time, f *frame.Frame) {
	priority := uint8(creditView.Of(f).priority)
	if f.Flags&frame.AckRequest != 0 {
		if last, seen := c.latest[pair{dst: f.Src, priority: priority}.number()]; seen {
			c.sendAck(now, f.Src, priority, last)
		}
		return
	}
	a := c.find(f.Src, priority)
	if a == nil {
		return
	}
	qp, found := a.acknowledge(f.Arg, f.SrcPort)
	if found {
		a.heardAt = now
		nic.ConnectionsOf(c.NIC).Progressed(now, qp)
		c.Resume(now, a.dst)
	}
}

func (c *credit) sendAck(now units.Time, to uint32, priority uint8, of stamp) {
	ack := c.Control(frame.Circuit, to, nil)
	ack.Opcode, ack.Arg, ack.SrcPort = opAck, of.psn, of.sourcePort
	creditView.Of(ack).priority = uint16(priority)
	c.Counters.FibreChannel.Acks++
	c.SendControl(now, ack)
}

func (c *credit) askForAck(now units.Time, a *account) {
	a.askAt, a.asks = now+a.interval, a.asks+1
	f := c.Control(frame.Circuit, a.dst, nil)
	f.Opcode, f.Flags, f.SrcPort = opAck, frame.AckRequest, a.asks
	creditView.Of(f).priority = uint16(a.priority)
	c.SendControl(now, f)
}

func (a *account) spent() bool { return len(a.sent)-a.head >= a.limit }

// acknowledge frees a frame's credit, and that of the earlier frames on its
// path: they or their ACKs are lost. It returns the frame's queue pair.
func (a *account) acknowledge(psn uint32, sourcePort uint16) (qp uint32, found bool) {
	out := a.sent[a.head:]
	freed := 1 + slices.IndexFunc(out, func(s stamp) bool { return s.psn == psn && s.sourcePort == sourcePort })
	if freed == 0 {
		return 0, false
	}
	qp = out[freed-1].qp
	for i := freed - 1; i >= 0; i-- {
		if out[i].sourcePort != sourcePort {
			freed--
			out[freed] = out[i]
		}
	}
	a.head += freed
	return qp, true
}

// overdueAt is when the oldest credit counts as lost. While others return, it may only be queued.
func (c *credit) overdueAt(a *account) units.Time {
	return max(a.sent[a.head].at, a.heardAt) + a.patience
}

// recover takes back the credits that have been out too long.
func (c *credit) recover(now units.Time, a *account) {
	for ; a.head < len(a.sent) && c.overdueAt(a) <= now; a.head++ {
		c.Counters.FibreChannel.RecoveredCredits++
	}
	if a.head < len(a.sent) {
		c.timer.NoLaterThan(c.overdueAt(a))
	}
	if a.spent() {
		if now >= a.askAt {
			c.askForAck(now, a)
		}
		c.timer.NoLaterThan(a.askAt)
	}
}

func (c *credit) recoverAll(now units.Time) {
	for _, a := range c.inOrder {
		spent := a.spent()
		c.recover(now, a)
		if spent {
			c.Resume(now, a.dst)
		}
	}
}
