package lockstep

import (
	"encoding/binary"

	"gselab/switchd/units"
)

// trailer is the end of every packet on a link between two daemons. It belongs
// to the cable, not the protocol: it takes no lab time, and no counter or
// capture includes it.
type trailer []byte

// The trailer's layout, big-endian.
const (
	departureAt = 0  // when the frame's last bit left, in picoseconds
	promiseAt   = 8  // no later frame departs before this
	sequenceAt  = 16 // counts the link's packets in this direction from zero
	flagsAt     = 20
	magicAt     = 21
	trailerSize = 24

	// magic ends with the version of the layout.
	magic = "LS\x01"
)

const (
	// flagSync marks a packet that carries no frame.
	flagSync = 1 << iota
	// flagLast marks the sender's last packet of a step.
	flagLast
)

// syncHeader makes a sync a minimal Ethernet frame, to a link-local group
// address, with the second local experimental EtherType. An extension
// has that too, but never with the length of zero that follows it here.
var syncHeader = [60 - trailerSize]byte{0x01, 0x80, 0xc2, 0, 0, 0x0e, 0x02, 0, 0, 0, 0, 0, 0x88, 0xb6}

func appendTrailer(packet []byte, departure units.Time, sequence uint32, flags byte) []byte {
	packet = binary.BigEndian.AppendUint64(packet, uint64(departure))
	packet = binary.BigEndian.AppendUint64(packet, uint64(departure))
	packet = binary.BigEndian.AppendUint32(packet, sequence)
	return append(append(packet, flags), magic...)
}

// split returns a nil trailer for a packet that no daemon sent.
func split(packet []byte) (body []byte, t trailer) {
	at := len(packet) - trailerSize
	if at < 0 || string(packet[at+magicAt:]) != magic {
		return packet, nil
	}
	return packet[:at], packet[at:]
}

func (t trailer) departure() units.Time { return units.Time(binary.BigEndian.Uint64(t[departureAt:])) }
func (t trailer) promise() units.Time   { return units.Time(binary.BigEndian.Uint64(t[promiseAt:])) }
func (t trailer) sequence() uint32      { return binary.BigEndian.Uint32(t[sequenceAt:]) }
func (t trailer) has(flag byte) bool    { return t[flagsAt]&flag != 0 }

func (t trailer) setPromise(at units.Time) { binary.BigEndian.PutUint64(t[promiseAt:], uint64(at)) }
func (t trailer) set(flag byte)            { t[flagsAt] |= flag }
