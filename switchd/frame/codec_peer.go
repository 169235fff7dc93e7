package frame

import (
	"errors"

	"gselab/switchd/frame/internal/rocev2"
)

// A device's RoCE packet has no room for an address or a key. So one for another stack's memory leaves as an opaque frame,
// as that stack's packets come.

// ipChecksumAt is an offset in the frame, and rethKeyAt one in the RETH.
const ipChecksumAt, rethKeyAt = ethernetSize + 10, 8

// Aim takes a RoCE packet, and returns it with an address and a key in its RETH, which makes it opaque.
// It returns f itself if that has no RETH, is a probe, or is not plain RoCEv2.
func (p *Pool) Aim(f *Frame, address uint64, key uint32) *Frame {
	if !inSet(withRETH, f.Opcode) || f.IsProbe() || f.Size != RoCESize(f.Opcode, int(f.Payload)) {
		return f
	}
	own := p.own()
	own.encoded = p.Encode(own.encoded[:0], f)
	reth := own.encoded[afterIPAt+udpSize+bthSize:]
	network.PutUint64(reth, address)
	network.PutUint32(reth[rethKeyAt:], key)
	clear(own.encoded[ipChecksumAt:ipSourceAt])
	own.roce.Seal(own.encoded[ethernetSize:])
	aimed := p.Wrap(own.encoded)
	if aimed == nil {
		return f
	}
	p.Free(f)
	return aimed
}

// Unwrap returns a new frame of the kind RoCE with what a device can use of an opaque one, or else nil.
// Spoilt then says that it is RoCEv2 with a wrong ICRC.
func (p *Pool) Unwrap(f *Frame) (_ *Frame, spoilt bool) {
	own := p.own()
	own.encoded = p.Encode(own.encoded[:0], f)
	read, err := p.Decode(own.encoded)
	return read, errors.Is(err, rocev2.ErrICRC)
}
