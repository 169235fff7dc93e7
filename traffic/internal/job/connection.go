package job

// ConnectionOf returns the number of the connection that a tag names.
func ConnectionOf(tag uint32) uint16 { return uint16(tag &^ TagFlag >> messageBits) }

// SenderOf returns the host whose NIC sends a connection's messages.
func (j *Job) SenderOf(c Connection) uint32 { return j.sender(c.From, c.To) }
