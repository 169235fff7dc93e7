package lanes

import (
	"gselab/switchd/frame"
	"gselab/switchd/internal/chassis"
	"gselab/switchd/units"
)

// The Opcode of a Credit frame. Its SrcPort is the account.
const (
	// creditLimit lets the peer send until its total is Arg. GSE.Offset is the total that has arrived.
	creditLimit = iota
	// creditTotal says that Arg has been sent, and asks for the limit.
	creditTotal
)

func (r *receiver) offerAll(now units.Time) {
	for i := range r.chassis.Ports {
		for account := range r.accounts() {
			r.offer(now, &r.chassis.Ports[i], account)
		}
	}
}

func (r *receiver) withholds(account int) bool {
	return r.withheld != 0 && r.withheld&r.priorities[account%r.count] != 0
}

// offer sends an update once the peer has less credit than line rate needs, if
// that gives it half a full frame more, or lets it send again.
func (r *receiver) offer(now units.Time, port *chassis.Port, account int) {
	b, least := r.state(port.Index, account), r.least(account)
	left, free := b.advertised-b.arrived, b.capacity-b.held
	if left < b.lowWater && (2*(free-left) >= least || left < least && free >= least) && !r.withholds(account) {
		r.advertise(now, port, account, free)
	}
}

// resync takes the peer's total, which differs from what has arrived by the frames that were lost.
func (r *receiver) resync(now units.Time, port *chassis.Port, account int, total int32) {
	b := r.state(port.Index, account)
	left, free := b.advertised-b.arrived, b.capacity-b.held
	if lost := total - b.arrived; lost > 0 && lost <= left {
		r.stats.Recovered += int64(lost)
	}
	b.arrived = total
	if r.withholds(account) {
		free = max(0, min(free, left, b.advertised-total))
	}
	r.advertise(now, port, account, free)
}

func (r *receiver) advertise(now units.Time, port *chassis.Port, account int, free int32) {
	b := r.state(port.Index, account)
	b.advertised = b.arrived + free
	if port.Up {
		f := creditFrame(r.chassis, port, creditLimit, account, b.advertised)
		f.GSE.Offset = uint32(b.arrived)
		r.stats.Updates++
		port.Send(now, f)
	}
}

func creditFrame(c *chassis.Chassis, port *chassis.Port, opcode uint8, account int, count int32) *frame.Frame {
	f := c.Control(frame.Credit, port.Peer, nil)
	f.Opcode, f.SrcPort, f.Arg = opcode, uint16(account), uint32(count)
	return f
}
