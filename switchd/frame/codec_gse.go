package frame

import (
	"errors"
	"fmt"

	"gselab/switchd/frame/internal/rocev2"
)

// A control message is a GSE header that names a kind, followed by the rest of
// the frame's fields. Offsets count from the EtherType.
const (
	gseVersion = 1

	versionAt    = 2
	kindAt       = 3
	priorityAt   = 4
	generationAt = 5
	srcGSPAt     = 6
	dstGSPAt     = 8
	pktcAt       = 10
	seqAt        = 12
	offsetAt     = 16
	gseSize      = 20

	srcAt       = 20
	dstAt       = 24
	argAt       = 28
	srcPortAt   = 32
	opcodeAt    = 34
	flagsAt     = 35
	placementAt = 36
	bodyAt      = etherTypeSize + controlSize

	// maxBody keeps Frame.Size from overflowing.
	maxBody = 1<<16 - 1 - ethernetSize - controlSize - fcsSize
)

var errNotGSE = errors.New("what follows IP protocol 253 is not a GSE header")

func putGSE(b []byte, kind Kind, f *Frame) {
	network.PutUint16(b, etherTypeGSE)
	b[versionAt], b[kindAt], b[priorityAt], b[generationAt] = gseVersion, uint8(kind), f.Priority, f.GSE.Generation
	network.PutUint16(b[srcGSPAt:], f.GSE.SrcGSP)
	network.PutUint16(b[dstGSPAt:], f.GSE.DstGSP)
	network.PutUint16(b[pktcAt:], f.GSE.PKTC)
	network.PutUint32(b[seqAt:], f.GSE.Seq)
	network.PutUint32(b[offsetAt:], f.GSE.Offset)
}

func checkVersion(version uint8) error {
	if version != gseVersion {
		return fmt.Errorf("the GSE header has version %d, and this program reads version %d", version, gseVersion)
	}
	return nil
}

func readGSE(b []byte, f *Frame) error {
	if err := checkVersion(b[versionAt]); err != nil {
		return err
	}
	if b[priorityAt] >= Priorities {
		return fmt.Errorf("the GSE header has priority %d, and the highest is %d", b[priorityAt], Priorities-1)
	}
	f.Priority, f.GSE.Generation = b[priorityAt], b[generationAt]
	f.GSE.SrcGSP, f.GSE.DstGSP = network.Uint16(b[srcGSPAt:]), network.Uint16(b[dstGSPAt:])
	f.GSE.PKTC = network.Uint16(b[pktcAt:])
	f.GSE.Seq, f.GSE.Offset = network.Uint32(b[seqAt:]), network.Uint32(b[offsetAt:])
	return nil
}

func isControl(b []byte) bool {
	return network.Uint16(b) == etherTypeGSE && b[versionAt]&inMACMark == 0 && Kind(b[kindAt]) > carriesFrame
}

// argOnWire returns f.Arg, or the length of the body where that is its handle.
func argOnWire(f *Frame, body []byte) uint32 {
	if f.Kind.HasBody() {
		return uint32(len(body))
	}
	return f.Arg
}

func putControl(b []byte, f *Frame, body []byte) {
	putGSE(b, f.Kind, f)
	network.PutUint32(b[srcAt:], f.Src)
	network.PutUint32(b[dstAt:], f.Dst)
	network.PutUint32(b[argAt:], argOnWire(f, body))
	network.PutUint16(b[srcPortAt:], f.SrcPort)
	b[opcodeAt], b[flagsAt], b[placementAt] = f.Opcode, uint8(f.Flags&^Sequenced), uint8(f.GSE.Placement)
	copy(b[bodyAt:], body)
}

func (p *Pool) readControl(b []byte, f *Frame) error {
	if err := readGSE(b, f); err != nil {
		return err
	}
	f.Kind = Kind(b[kindAt])
	if f.Kind.Name() == "" {
		return unknownKind(f.Kind)
	}
	if !f.Kind.IsControl() {
		return fmt.Errorf("there is no control message of kind %d", f.Kind)
	}
	if Placement(b[placementAt]) >= placementCount {
		return fmt.Errorf("there is no header placement %d", b[placementAt])
	}
	f.Src, f.Dst, f.SrcPort = network.Uint32(b[srcAt:]), network.Uint32(b[dstAt:]), network.Uint16(b[srcPortAt:])
	f.Opcode, f.Flags, f.GSE.Placement = b[opcodeAt], Flags(b[flagsAt])&^Sequenced, Placement(b[placementAt])
	arg, rest := network.Uint32(b[argAt:]), b[bodyAt:]
	switch {
	case !f.Kind.HasBody():
		f.Arg = arg
	case arg > uint32(min(len(rest), maxBody)):
		return rocev2.ErrLength
	case arg > 0:
		p.SetBody(f, rest[:arg])
	}
	return nil
}
