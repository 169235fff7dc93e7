package rocev2

import "encoding/binary"

// BTH is the base transport header.
type BTH struct {
	Opcode uint8
	// Pad is the number of bytes between the payload and the ICRC.
	Pad                    uint8
	FECN, BECN, AckRequest bool
	QP, PSN                uint32
}

const (
	defaultPartition = 0xFFFF
	low24            = 1<<24 - 1
	topBit           = 1 << 31
)

// Put writes h at the start of b.
func (h *BTH) Put(b []byte) {
	qp, psn := h.QP&low24, h.PSN&low24
	if h.FECN {
		qp |= topBit
	}
	if h.BECN {
		qp |= topBit >> 1
	}
	if h.AckRequest {
		psn |= topBit
	}
	b[0], b[1] = h.Opcode, h.Pad<<4
	binary.BigEndian.PutUint16(b[2:], defaultPartition)
	binary.BigEndian.PutUint32(b[4:], qp)
	binary.BigEndian.PutUint32(b[8:], psn)
}

// ReadBTH reads the header at the start of b.
func ReadBTH(b []byte) BTH {
	qp, psn := binary.BigEndian.Uint32(b[4:]), binary.BigEndian.Uint32(b[8:])
	return BTH{
		Opcode:     b[0],
		Pad:        b[1] >> 4 & 3,
		FECN:       qp&topBit != 0,
		BECN:       qp&(topBit>>1) != 0,
		QP:         qp & low24,
		AckRequest: psn&topBit != 0,
		PSN:        psn & low24,
	}
}
