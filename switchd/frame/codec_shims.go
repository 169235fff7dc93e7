package frame

import (
	"fmt"

	"gselab/switchd/frame/internal/rocev2"
)

// Two shims may follow the addresses of any frame, in this order. Without them it is a bare frame.
const (
	// A link's sequence number has the form of 802.1CB's R-TAG, which Wireshark reads:
	// an EtherType, two zero bytes and the number.
	etherTypeSequence = 0xF1C1
	sequenceSize      = 6
	linkNumberAt      = 4

	// An extension follows an EtherType, the second that IEEE 802 keeps for local experiments, and its length.
	etherTypeExtension = 0x88B6
	extensionShimSize  = 4
)

// shims is what they hold.
type shims struct {
	sequenced bool
	number    uint16
	extension []byte
}

func (p *Pool) shimsOf(f *Frame) shims {
	return shims{sequenced: f.Flags&Sequenced != 0, number: f.In, extension: p.Extension(f)}
}

func (s *shims) size() uint16 {
	size := ExtensionSize(len(s.extension))
	if s.sequenced {
		size += sequenceSize
	}
	return size
}

// put completes b, which ends with a bare frame and has room for the shims before it.
func (s *shims) put(b []byte) {
	copy(b, b[s.size():][:addressesSize])
	b = b[addressesSize:]
	if s.sequenced {
		network.PutUint16(b, etherTypeSequence)
		network.PutUint32(b[etherTypeSize:], uint32(s.number))
		b = b[sequenceSize:]
	}
	if s.extension != nil {
		network.PutUint16(b, etherTypeExtension)
		network.PutUint16(b[etherTypeSize:], uint16(len(s.extension)))
		copy(b[extensionShimSize:], s.extension)
	}
}

// read takes the shims of b, a frame of at least the smallest size.
func (s *shims) read(b []byte) error {
	rest := b[addressesSize:]
	if network.Uint16(rest) == etherTypeSequence {
		s.sequenced, s.number = true, network.Uint16(rest[linkNumberAt:])
		rest = rest[sequenceSize:]
	}
	if network.Uint16(rest) == etherTypeExtension {
		length := int(network.Uint16(rest[etherTypeSize:]))
		if length < 1 || length > MaxExtension {
			return fmt.Errorf("the frame's extension has %d bytes, and may have 1 to %d", length, MaxExtension)
		}
		if extensionShimSize+length > len(rest) {
			return rocev2.ErrLength
		}
		s.extension = rest[extensionShimSize:][:length]
	}
	if len(b)-int(s.size()) < MinSize-fcsSize {
		return rocev2.ErrLength
	}
	return nil
}
