package frame

const (
	etherTypeVLAN = 0x8100
	// vlanID is 802.1Q's default. It keeps a tag from being all zeros, which capture libraries take for none.
	vlanID   = 1
	pcpShift = 13
)

// tagSize returns the bytes of a packet's VLAN tag, if it has one.
func (f *Frame) tagSize() uint16 {
	if f.Flags&Tagged != 0 {
		return TagSize
	}
	return 0
}

// putTag writes f's tag, if it has one, and returns the place of its EtherType.
func putTag(b []byte, f *Frame) []byte {
	if f.Flags&Tagged == 0 {
		return b
	}
	network.PutUint16(b, etherTypeVLAN)
	network.PutUint16(b[etherTypeSize:], uint16(f.Priority)<<pcpShift|vlanID)
	return b[TagSize:]
}

// skipTag takes an EtherType and what follows it, and returns the same past a VLAN tag.
func skipTag(etherType uint16, b []byte) (uint16, []byte) {
	if etherType != etherTypeVLAN {
		return etherType, b
	}
	return network.Uint16(b[TagSize-etherTypeSize:]), b[TagSize:]
}
