package device

import "gselab/switchd/units"

// Operation is the RDMA verb of a message.
type Operation uint8

// The operations.
const (
	Write Operation = iota
	// Send needs a receive buffer at the peer.
	Send
	// Read fetches the bytes from the peer.
	Read
	// Put is a Write, and Get a Read, of memory that the peer has set aside for good.
	// They differ from those only where transfers are scheduled.
	Put
	Get
	// FetchOp changes 8 bytes at the peer and fetches what they were. Its Size is 8.
	FetchOp
)

// Fetches reports whether the bytes come from the peer.
func (o Operation) Fetches() bool { return o == Read || o == Get || o == FetchOp }

// MaxTag is the highest Message.Tag.
const MaxTag = 1<<24 - 1

// Message is one transfer for a NIC to make.
type Message struct {
	// ID comes back in the Completion.
	ID int
	// Dst is the peer, which for a Read is where the bytes come from.
	Dst       uint32
	Size      units.Bytes // at least 1
	Priority  uint8
	Operation Operation
	// Connection, unless zero, names a lasting connection to Dst. Its messages go
	// in order, and share a path and a rate. Zero is a new connection for this message.
	Connection int
	// Notify has the peer's application told of the message, by its Tag, once it
	// has arrived whole. The tag travels as immediate data. Not for a Read.
	Notify bool
	Tag    uint32
	// Copies, unless zero, says that this is one of so many messages with the same bytes,
	// which are posted one after another. A fabric with multicast sends them as one.
	Copies int
	// Rate, unless zero, is the most message bytes a second that its connection sends. Not for an operation that Fetches.
	Rate units.Rate
	// Following is how many more the application already knows that it will post on the connection. It is a hint, which no NIC needs.
	Following int
	// Continues says that this is the next piece of a long message that fast-forward has cut. It is a hint too.
	Continues bool
}

// Completion is the end of a message: its last acknowledgement, or its failure.
type Completion struct {
	ID int
	// Failure says why the message was given up, and is empty on success.
	Failure string
}

// NIC is a NIC as its application sees it.
type NIC interface {
	// Post starts a message.
	Post(now units.Time, m Message)
	// WakeAt sets the application's one timer, replacing its earlier setting.
	WakeAt(at units.Time)
}

// Application drives a NIC. It is held to the same rules as a device, and may
// call the NIC from within any of its methods.
type Application interface {
	// Start is called once, at time zero.
	Start(nic NIC)
	Wake(now units.Time)
	Completed(now units.Time, c Completion)
	// Delivered says that a message with Notify has arrived whole.
	Delivered(now units.Time, src, tag uint32)
}
