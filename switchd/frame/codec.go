package frame

import (
	"encoding/binary"
	"fmt"
	"math"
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
	s := p.shimsOf(f)
	if size := p.bareSize(f) + s.size(); f.Size != size {
		panic(fmt.Sprintf("frame: the size of %+v should be %d", *f, size))
	}
	start, length := len(buf), int(f.Size)-fcsSize
	buf = slices.Grow(buf, length)[:start+length]
	b := buf[start:]
	if f.Kind == Opaque {
		clear(b[:s.size()+f.GSE.Placement.Overhead()]) // its body fills the rest
	} else {
		clear(b)
	}
	p.putBare(b[s.size():], f)
	if s.size() > 0 {
		s.put(b)
	}
	return buf
}

// putBare writes f without its shims, into zeros.
func (p *Pool) putBare(b []byte, f *Frame) {
	if f.Kind.IsTransport() || f.Kind == Opaque {
		p.putPacket(b, f)
		return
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
}

// Decode reads an Ethernet frame without its FCS, after checking its lengths and
// checksums. The caller owns the result, which does not refer to b. Fields that
// the frame's kind and opcode do not carry are zero, but LLDP has ControlPriority.
func (p *Pool) Decode(b []byte) (*Frame, error) { return p.decode(b, (*Pool).decodeBare) }

// decode reads the shims of b, and has decodeBare read the rest.
func (p *Pool) decode(b []byte, decodeBare func(*Pool, []byte) (*Frame, error)) (*Frame, error) {
	if len(b) < MinSize-fcsSize || len(b) > math.MaxUint16-fcsSize {
		return nil, rocev2.ErrLength
	}
	var s shims
	if err := s.read(b); err != nil {
		return nil, err
	}
	if s.size() > 0 {
		own := p.own()
		own.bare = append(append(own.bare[:0], b[:addressesSize]...), b[addressesSize+s.size():]...)
		b = own.bare
	}
	f, err := decodeBare(p, b)
	if err != nil {
		return nil, err
	}
	if s.extension != nil {
		copy(p.Extend(f, len(s.extension)), s.extension)
	}
	if s.sequenced {
		f.Sequence(s.number)
	}
	return f, nil
}

func (p *Pool) decodeBare(b []byte) (*Frame, error) {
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
		f.Size = p.bareSize(f)
		if int(f.Size) != len(b)+fcsSize {
			err = rocev2.ErrLength
		}
	}
	if err != nil {
		p.Free(f)
		return nil, err
	}
	return f, nil
}

// SizeOf returns the Size that goes with the other fields of f, its body and its extension.
func (p *Pool) SizeOf(f *Frame) uint16 {
	s := p.shimsOf(f)
	return p.bareSize(f) + s.size()
}

// bareSize is SizeOf without the shims.
func (p *Pool) bareSize(f *Frame) uint16 {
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
	case f.Kind.IsTransport():
		return UDPSize(entries[f.Kind].codec.Size(f, p.Body(f))) + f.tagSize() + f.GSE.Placement.Overhead()
	}
	panic(unknownKind(f.Kind))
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
