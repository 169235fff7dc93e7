package congestion

import "gselab/switchd/units"

// Receiver is the receiver's half of one connection. It must keep no pointer that it is given.
type Receiver interface {
	// Receive is told of a marked packet, or with Needs.Arrivals of any. The reply is zero.
	Receive(packet *Arrival, reply *Reply)
	// Wake is called when Reply.WakeAt has come.
	Wake(now units.Time, reply *Reply)
}

// Arrival is a data packet at its receiver.
type Arrival struct {
	Now  units.Time
	Peer uint32
	// Wire is the bytes that it took on the wire, and Payload its message bytes.
	Wire, Payload units.Bytes
	Entropy       uint16
	// Marked says that it has a congestion mark. FECN says that this is InfiniBand's, and not IP's ECN.
	Marked, FECN bool
	// Telemetry is the packet's extension, as the switches have written it. It is nil if the scheme has none.
	Telemetry []byte
}

// Reply is what a Receiver wants done.
type Reply struct {
	// CNP sends the Controller a congestion notification now.
	CNP bool
	// Telemetry, unless nil, is copied into the extension of the next ACK, as far as it fits. It may be Arrival.Telemetry.
	Telemetry []byte
	// WakeAt, unless zero, asks for a call of Wake, in place of any earlier request.
	WakeAt units.Time
}
