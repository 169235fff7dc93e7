package roce

import (
	"slices"

	"gselab/switchd/frame"
	"gselab/switchd/internal/chassis"
	"gselab/switchd/internal/congestion"
	"gselab/switchd/internal/nic"
	"gselab/switchd/units"
)

const marks = frame.CE | frame.FECN

// notifier shows packets to the receiver's half of congestion control, and does what that asks.
type notifier struct {
	host    *nic.Host
	replier *replier
	// watchesAll says that unmarked packets matter too.
	watchesAll bool
	// echoes says that senders learn from ACKs how each packet fared, whatever its order.
	echoes bool

	// sleeping are the receivers whose halves have asked to be woken.
	sleeping []*receiver
	timer    *chassis.Timer
	// arrival and reply are scratch, which would otherwise be allocated for each call.
	arrival congestion.Arrival
	reply   congestion.Reply
}

type receiverControl struct {
	half congestion.Receiver
	// wakeAt is zero unless it is among the sleeping.
	wakeAt units.Time
	// telemetry goes in the next ACK, with echoTelemetry.
	telemetry []byte
}

func newNotifier(h *nic.Host, r *replier) notifier {
	needs := h.Congestion.Needs
	echoes := needs.Marks || h.NewPathChooser != nil
	return notifier{host: h, replier: r, echoes: echoes, watchesAll: echoes || needs.Arrivals}
}

func (n *notifier) arrived(now units.Time, r *receiver, f *frame.Frame) {
	if !f.IsData() {
		return
	}
	marked, control := f.Flags&marks != 0, &n.host.Congestion
	if marked {
		n.host.Counters.NIC.MarkedPackets++
	}
	switch {
	case !n.echoes:
	case marked:
		r.echo |= echoMark | echoDue
	case f.Flags&frame.AckRequest != 0:
		r.echo |= echoDue
	}
	if control.NewReceiver == nil || !marked && !control.Needs.Arrivals {
		return
	}
	if r.control == nil {
		r.control = &receiverControl{half: chassis.Required(control.NewReceiver(), "Congestion.NewReceiver")}
	}
	n.arrival = congestion.Arrival{
		Now: now, Peer: r.peer, Wire: f.Wire(), Payload: units.Bytes(f.Payload), Entropy: f.SrcPort,
		Marked: marked, FECN: f.Flags&frame.FECN != 0, Telemetry: n.host.Extension(f),
	}
	n.reply = congestion.Reply{}
	r.control.half.Receive(&n.arrival, &n.reply)
	if n.reply.WakeAt != 0 && r.control.wakeAt == 0 {
		n.sleeping = append(n.sleeping, r)
	}
	n.carryOut(now, r)
}

func (n *notifier) carryOut(now units.Time, r *receiver) {
	if n.reply.CNP {
		n.replier.sendCNP(now, r)
	}
	if n.reply.Telemetry != nil && n.host.ExtensionBytes > 0 {
		r.control.telemetry = append(r.control.telemetry[:0], n.reply.Telemetry...)
		r.echo |= echoTelemetry
	}
	if n.reply.WakeAt == 0 {
		return
	}
	if n.timer == nil {
		n.timer = n.host.NewTimer(n.wake)
	}
	r.control.wakeAt = max(n.reply.WakeAt, now+1) // time must move on, however often it asks
	n.timer.NoLaterThan(r.control.wakeAt)
}

func (n *notifier) wake(now units.Time) {
	n.sleeping = slices.DeleteFunc(n.sleeping, func(r *receiver) bool {
		c := r.control
		if c.wakeAt > now {
			n.timer.NoLaterThan(c.wakeAt)
			return false
		}
		c.wakeAt, n.reply = 0, congestion.Reply{}
		c.half.Wake(now, &n.reply)
		n.carryOut(now, r)
		return c.wakeAt == 0
	})
}
