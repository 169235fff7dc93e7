package job

import "gselab/switchd/units"

// ConnectionOf returns the number of the connection that a tag names.
func ConnectionOf(tag uint32) uint16 { return uint16(tag &^ TagFlag >> messageBits) }

// SenderOf returns the host whose NIC sends a connection's messages.
func (j *Job) SenderOf(c Connection) uint32 { return j.sender(c.From, c.To) }

// ClearsIn counts the clear-to-send that make up some of Census.Cleared.
func ClearsIn(cleared units.Bytes) int64 { return int64(cleared / clearSize) }
