// Package stream is the contract between a host's program and the player that runs it on a NIC.
//
// A program is a stream of operations with dependencies. The stream knows the
// dependencies, and gives an operation only once they are met. The player
// holds it only until it ends. So a stream that makes or reads its operations
// as they are needed takes memory for what is in flight, however long it is.
//
// GOAL's three operations describe any program. Send and compute are given to
// the player. A receive takes no work, and each format matches messages in its
// own way, so it stays in the stream as a wait for Arrived.
package stream

import (
	"gselab/switchd/device"
	"gselab/switchd/units"
	"gselab/traffic/internal/server"
)

// Stream is one host's program. It is device code: what it gives depends only on what it is told.
// The player calls Next until it has no more after each Wake, Ended and Arrived.
type Stream interface {
	// Next returns an operation that can start now, or nil. The stream owns it, and may reuse it at any later call.
	Next() *Op
	// Due returns when the stream next wants Wake, or units.Never.
	Due() units.Time
	// Wake says that the time has come. It may be early, or late if the host was down.
	Wake(now units.Time)
	// Ended says that an operation is over.
	Ended(now units.Time, end End)
	// Arrived says that a message with Notify has come whole from another host.
	Arrived(now units.Time, src, tag uint32)
	// Crashed says that the host has gone down. No operation that was given will end any more.
	Crashed(now units.Time)
	// Waiting describes an operation whose dependencies are not met, and what it lacks.
	// It is empty if there is none. At an idle host, it tells a stall from the program's end.
	Waiting() string
}

// Kind is what an operation does.
type Kind uint8

const (
	// Send posts a message, and ends when the NIC completes it or gives it up.
	Send Kind = iota
	// Compute takes time. Any number may run side by side.
	Compute
)

// NoFlow marks a send that is not reported, and so has no row in flows.csv.
const NoFlow = -1

// Op is an operation that is ready to start.
type Op struct {
	Kind Kind
	// Unawaited says that the stream need not hear of a send's end.
	Unawaited bool
	// Token means something only to the stream, and comes back in the End.
	Token uint64

	// Message and Flow are for Send. The player sets the message's ID, and reports its outcome under Flow.
	Message device.Message
	Flow    int32
	// ByProxy has the message go to Proxy first, as ProxyFlow. That host of the same server then sends it.
	ByProxy   bool
	Proxy     uint32
	ProxyFlow int32
	// Party is for a message inside a server.
	Party server.Party

	// Duration is for Compute.
	Duration units.Time
}

// End is how an operation ended.
type End struct {
	Kind  Kind
	Token uint64
	// Flow is that of a send.
	Flow int32
	// Failure says why a send was given up, and is empty on success.
	Failure string
}
