package frame

import "gselab/switchd/frame/internal/rocev2"

// Data without a Codec of its own is a UDP packet with this header, then its body and its payload.
const (
	// dataPort is the first that RFC 4727 keeps for experiments.
	dataPort = 1021

	dataKindAt   = 0
	dataOpcodeAt = 1
	dataFlagsAt  = 2
	dataQPAt     = 4
	dataPSNAt    = 8
	// dataArgAt has the body's length, if the kind has one.
	dataArgAt      = 12
	dataHeaderSize = 16

	// dataFlags are those that the headers in front do not carry.
	dataFlags = AckRequest | FECN | BECN
)

func dataCodec(kind Kind) Codec {
	return Codec{
		Port:      dataPort,
		Size:      func(f *Frame, body []byte) int { return dataHeaderSize + len(body) + int(f.Payload) },
		Encode:    putData,
		Recognise: func(b []byte) bool { return len(b) >= dataHeaderSize && Kind(b[dataKindAt]) == kind },
		Decode:    readData,
	}
}

func putData(b []byte, f *Frame, body []byte) {
	b[dataKindAt], b[dataOpcodeAt], b[dataFlagsAt] = uint8(f.Kind), f.Opcode, uint8(f.Flags&dataFlags)
	network.PutUint32(b[dataQPAt:], f.QP)
	network.PutUint32(b[dataPSNAt:], f.PSN)
	network.PutUint32(b[dataArgAt:], argOnWire(f, body))
	copy(b[dataHeaderSize:], body)
}

func readData(b []byte, f *Frame) (body []byte, err error) {
	f.Opcode = b[dataOpcodeAt]
	f.Flags |= Flags(b[dataFlagsAt]) & dataFlags
	f.QP, f.PSN, f.Arg = network.Uint32(b[dataQPAt:]), network.Uint32(b[dataPSNAt:]), network.Uint32(b[dataArgAt:])
	rest := b[dataHeaderSize:]
	if f.Kind.HasBody() {
		if f.Arg > uint32(len(rest)) {
			return nil, rocev2.ErrLength
		}
		body, rest = rest[:f.Arg], rest[f.Arg:]
	}
	f.Payload = uint16(len(rest))
	return body, nil
}
