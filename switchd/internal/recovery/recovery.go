// Package recovery is the seam between a transport and its loss recovery, and what senders keep track of their packets with.
// Packets are counted in 64 bits; the transport converts to and from the numbers on the wire.
package recovery

import "gselab/switchd/units"

// LeastReach is Parameters.Reach on all but the longest and fastest paths.
const LeastReach = 1 << 16

// Parameters are a queue pair's timers and limits, which both ends derive from their path.
type Parameters struct {
	// RoundTrip is that of the idle path.
	RoundTrip units.Time
	// Rate is that of its slowest link.
	Rate units.Rate
	// AckTimeout is the silence that counts towards the retry limit.
	AckTimeout units.Time
	// Tolerance is how late a packet must be before it is asked for again.
	Tolerance units.Time
	// Repeat is the wait before it is asked for once more. That doubles each time.
	Repeat units.Time
	// Reach is how far past a gap a selective receiver keeps track of packets.
	Reach uint32
	// Learns says that Tolerance is the least, and grows with the lateness and the queues that are seen.
	Learns bool
}

// Window is a sender's view of its packets.
type Window struct {
	// Acked is the first packet not yet acknowledged, Highest the first never
	// sent, and End the first not posted.
	Acked, Highest, End uint64
}

// Sender chooses which packet goes next.
type Sender interface {
	// Next returns the packet to send, which is Window.End if there is none.
	Next(w *Window) uint64
	// Sent says that the packet from Next has gone.
	Sent(w *Window, packet uint64)
	// Missing says that the receiver asks for a packet that is not acknowledged.
	Missing(w *Window, packet uint64)
	// Rewind says to start again from w.Acked, as nothing is known of what followed.
	Rewind(w *Window)
	// Frontier returns the packet before which all have been sent since the last rewind.
	Frontier(w *Window) uint64
}

// Receiver decides what to keep and what to ask for again.
type Receiver interface {
	// Expected returns the first packet still missing.
	Expected() uint64
	// Receive reports whether the packet is new and taken. Again says that its sender had sent it before.
	Receive(now units.Time, packet uint64, again bool) bool
	// Probed says that all before this packet has been sent, and that its sender has heard nothing.
	Probed(now units.Time, frontier uint64)
	// ReportAt returns when Report next has something to say, or units.Never.
	ReportAt() units.Time
	// Report names the packets to ask for now.
	Report(now units.Time, missing func(packet uint64))
}

// Holder is a Receiver that keeps packets after a gap.
type Holder interface {
	// Hurry has the next Report name all that has been named before.
	Hurry(now units.Time)
	// Run counts the packets held in a row after a gap, up to and with this one.
	Run(packet uint64) uint64
}

// Mechanism makes the two ends of a queue pair.
type Mechanism struct {
	NewSender func() Sender
	// NewReceiver is also given the lateness of packets, which the receivers of a NIC learn together.
	NewReceiver func(Parameters, *Peak) Receiver
}
