package fibrechannel

import "gselab/switchd/frame"

// What a frame.Circuit keeps in its scratch bytes depends on its Opcode.
var (
	creditView     = frame.NewView[creditFields]()
	connectionView = frame.NewView[connectionFields]()
	groupView      = frame.NewView[groupFields]()
	replyView      = frame.NewView[replyFields]()
)

// creditFields are those of opAck.
type creditFields struct {
	_, _     uint32
	_, _     uint16
	priority uint16
}

// connectionFields are those of opConnect to opRelease.
type connectionFields struct {
	ticket uint32
	// kilobits is the rate of the slowest link so far.
	kilobits uint32
	// answeredBy is the node that made an answer.
	answeredBy uint16
	// insists is 1 or 0, as request.insists is.
	insists  uint16
	priority uint16
	attempt  uint8
}

// groupFields are those of what a source sends its members: opJoin to opLeave.
type groupFields struct {
	// tag is as in a membership.
	tag   uint32
	group uint32
}

// replyFields are those of what a member replies: opGroupAck to opStranger.
type replyFields struct {
	// expectedLow is the low half of the number of the packet that the member expects. Arg is the high half.
	expectedLow uint32
	group       uint32
}
