package frame

// BTH opcodes of the reliable connection service, and the CNP.
const (
	OpSendFirst          = 0x00
	OpSendMiddle         = 0x01
	OpSendLast           = 0x02
	OpSendLastImm        = 0x03
	OpSendOnly           = 0x04
	OpSendOnlyImm        = 0x05
	OpWriteFirst         = 0x06
	OpWriteMiddle        = 0x07
	OpWriteLast          = 0x08
	OpWriteLastImm       = 0x09
	OpWriteOnly          = 0x0A
	OpWriteOnlyImm       = 0x0B // Arg is the immediate data; the RETH's length is Payload
	OpReadRequest        = 0x0C
	OpReadResponseFirst  = 0x0D
	OpReadResponseMiddle = 0x0E
	OpReadResponseLast   = 0x0F
	OpReadResponseOnly   = 0x10
	OpAck                = 0x11
	OpAtomicAck          = 0x12 // Arg is the syndrome, above the low 24 bits of the original value
	OpFetchAdd           = 0x14 // Arg is what to add
	OpCNP                = 0x81
)

// AETH syndromes, the top byte of Arg in an acknowledgement.
const (
	SyndromeAck         = 0x1F // with no limit on credits
	SyndromeRNR         = 0x20 // the low five bits give the wait
	SyndromeSequenceNAK = 0x60
	SyndromeInvalidNAK  = 0x61
)

// MaxMessage is the longest RDMA message that a NIC sends, in bytes. It splits
// longer transfers, and each part opens with its own RETH.
const MaxMessage = 1 << 30

// The sizes of the AtomicETH, and of the AtomicAckETH, which follows an AETH.
const atomicSize, atomicAckSize = 28, 8

// Sets of opcodes, one bit each.
const (
	withRETH = 1<<OpWriteFirst | 1<<OpWriteOnly | 1<<OpWriteOnlyImm | 1<<OpReadRequest
	withAETH = 1<<OpReadResponseFirst | 1<<OpReadResponseLast | 1<<OpReadResponseOnly | 1<<OpAck | 1<<OpAtomicAck
	withImm  = 1<<OpSendLastImm | 1<<OpSendOnlyImm | 1<<OpWriteLastImm | 1<<OpWriteOnlyImm
	ending   = withImm | 1<<OpSendLast | 1<<OpSendOnly | 1<<OpWriteLast | 1<<OpWriteOnly |
		1<<OpReadRequest | 1<<OpReadResponseLast | 1<<OpReadResponseOnly | atomic
	atomic = 1<<OpAtomicAck | 1<<OpFetchAdd
)

func inSet(set uint32, opcode uint8) bool { return set>>opcode&1 != 0 }

// extensionSizes is indexed by opcode.
var extensionSizes = func() (sizes [256]uint8) {
	for opcode := range sizes {
		sizes[opcode] = uint8(sumOfExtensions(uint8(opcode)))
	}
	return sizes
}()

func extensionSize(opcode uint8) int { return int(extensionSizes[opcode]) }

func sumOfExtensions(opcode uint8) int {
	size := 0
	if inSet(withRETH, opcode) {
		size += rethSize
	}
	if inSet(withAETH, opcode) {
		size += aethSize
	}
	if inSet(withImm, opcode) {
		size += immSize
	}
	switch opcode {
	case OpCNP:
		size += cnpSize
	case OpFetchAdd:
		size += atomicSize
	case OpAtomicAck:
		size += atomicAckSize
	}
	return size
}

// IsRoCE reports whether f is a RoCE packet: of that kind, or another stack's in an opaque frame.
func (f *Frame) IsRoCE() bool {
	return f.Kind == RoCE || f.Kind == Opaque && f.Opcode != OpSendOnly && f.Opcode != OpSendFirst
}

// IsData reports whether f is a RoCE packet or an opaque frame that is no ACK, NAK or CNP, or is of a new kind that is data.
func (f *Frame) IsData() bool {
	if f.Kind == RoCE || f.Kind == Opaque {
		return f.Opcode < OpAck || inSet(atomic, f.Opcode)
	}
	return traits[f.Kind].data
}

// IsProbe reports whether f is a NIC's probe: a WRITE of no bytes that travels as data, and whose
// Arg is the PSN before which its sender has sent everything.
func (f *Frame) IsProbe() bool { return f.Payload == 0 && f.Opcode == OpWriteOnlyImm && f.Kind == RoCE }

// EndsMessage reports whether f, which is data, is the last of its message.
func (f *Frame) EndsMessage() bool {
	if f.Kind < firstNewKind {
		return inSet(ending, f.Opcode)
	}
	return entries[f.Kind].ending[f.Opcode/8]>>(f.Opcode%8)&1 != 0
}

// HasImmediate reports whether Arg of f, a RoCE packet, is immediate data.
func (f *Frame) HasImmediate() bool { return inSet(withImm, f.Opcode) }

// Syndrome returns the AETH syndrome of an acknowledgement.
func (f *Frame) Syndrome() uint8 {
	if f.Kind == Opaque {
		return uint8(f.QP)
	}
	return uint8(f.Arg >> 24)
}
