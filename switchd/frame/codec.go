package frame

import (
	"encoding/binary"
	"fmt"
	"slices"

	"gselab/switchd/frame/internal/rocev2"
)

// The codec. docs/reference/wire-format.md gives every layout.

const (
	etherTypeIPv4       = 0x0800
	etherTypeMACControl = 0x8808
	etherTypeLLDP       = 0x88CC
	// etherTypeGSE is the first that IEEE 802 keeps for local experiments.
	etherTypeGSE = 0x88B5

	macSize       = 6
	addressesSize = 2 * macSize
	etherTypeSize = 2
	// macPrefix makes an address unicast and locally administered. The node number follows.
	macPrefix = 0x0200
)

var network = binary.BigEndian

// Encode appends f to buf as an Ethernet frame without its FCS: f.Size-4 bytes.
// Payload bytes are zeros. It allocates only if buf is too short, and f stays
// the caller's. A frame whose Size does not fit its other fields is a broken
// invariant, and panics.
func (p *Pool) Encode(buf []byte, f *Frame) []byte {
	if f.Flags&Sequenced != 0 {
		return p.encodeSequenced(buf, f)
	}
	if size := p.sizeOf(f); f.Size != size {
		panic(fmt.Sprintf("frame: the size of %+v should be %d", *f, size))
	}
	start, length := len(buf), int(f.Size)-fcsSize
	buf = slices.Grow(buf, length)[:start+length]
	b := buf[start:]
	clear(b)
	if f.Kind == RoCE || f.Kind == Opaque {
		p.putPacket(b, f)
		return buf
	}
	putAddresses(b, f)
	switch f.Kind {
	case PFC, Pause:
		putPFC(b, f)
	case Mirror:
		putMirror(b, f, p.Body(f))
	case LLDP:
		putLLDP(b, p.Body(f))
	default:
		putControl(b[addressesSize:], f, p.Body(f))
	}
	return buf
}

// Decode reads an Ethernet frame without its FCS, after checking its lengths and
// checksums. The caller owns the result, which does not refer to b. Fields that
// the frame's kind and opcode do not carry are zero, but LLDP has ControlPriority.
func (p *Pool) Decode(b []byte) (*Frame, error) {
	if len(b) < MinSize-fcsSize {
		return nil, rocev2.ErrLength
	}
	if network.Uint16(b[addressesSize:]) == etherTypeSequence {
		return p.decodeSequenced(b, (*Pool).Decode)
	}
	f := p.New()
	var err error
	switch rest := b[addressesSize:]; {
	case network.Uint16(rest) == etherTypeMACControl:
		err = readPFC(b, f)
	case network.Uint16(rest) == etherTypeLLDP:
		err = p.readLLDP(b, f)
	case isMirror(b):
		err = p.readMirror(b, f)
	case isControl(rest):
		err = p.readControl(rest, f)
	default:
		err = p.readPacket(b, f)
	}
	if err == nil {
		if f.Size = p.sizeOf(f); int(f.Size) != len(b)+fcsSize {
			err = rocev2.ErrLength
		}
	}
	if err != nil {
		p.Free(f)
		return nil, err
	}
	return f, nil
}

// sizeOf returns the Size that goes with the other fields of f.
func (p *Pool) sizeOf(f *Frame) uint16 {
	switch {
	case f.Kind == RoCE:
		return RoCESize(f.Opcode, int(f.Payload)) + f.Flags.Size() + f.GSE.Placement.Overhead()
	case f.Kind == Opaque:
		return uint16(len(p.Body(f))+fcsSize) + f.GSE.Placement.Overhead()
	case f.Kind == Mirror:
		return MirrorSize(len(p.Body(f)))
	case f.Kind == PFC || f.Kind == Pause:
		return MinSize
	case f.Kind == LLDP:
		return LLDPSize(len(p.Body(f)))
	case f.Kind.IsControl():
		return ControlSize(len(p.Body(f)))
	}
	panic(fmt.Sprintf("frame: kind %d has no wire layout", f.Kind))
}

func putAddresses(b []byte, f *Frame) {
	putMAC(b, macPrefix, f.Dst)
	putMAC(b[macSize:], macPrefix, f.Src)
}

func putMAC(b []byte, prefix uint16, number uint32) {
	network.PutUint16(b, prefix)
	network.PutUint32(b[2:], number)
}

func nodeOfMAC(b []byte) uint32 { return network.Uint32(b[2:]) }
