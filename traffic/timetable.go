package traffic

import (
	"cmp"
	"encoding/binary"
	"slices"

	"gselab/switchd/device"
	"gselab/switchd/units"
)

// timetable is a list of steps that wait only for their start. There may be millions,
// and they are read once and in order, so each is packed: the number of its
// fields up to the last that is not zero, and those as varints.
type timetable []byte

// usualPackedStep is the bytes of a step without triggers.
const usualPackedStep = 16

type packedFields [11]uint64

func (t timetable) with(s *step) timetable {
	fields := packedFields{
		uint64(s.Start), uint64(s.Flow), uint64(s.Size), uint64(s.Peer), uint64(s.Operation)<<8 | uint64(s.Priority),
		uint64(s.Connection), uint64(s.OnCompleted), uint64(s.Arrival), uint64(s.OnRead), uint64(s.Copies), uint64(s.Rate),
	}
	count := len(fields)
	for count > 1 && fields[count-1] == 0 {
		count--
	}
	t = append(t, byte(count))
	for _, field := range fields[:count] {
		t = binary.AppendUvarint(t, field)
	}
	return t
}

// start is that of the first step, or units.Never without one.
func (t timetable) start() units.Time {
	if len(t) == 0 {
		return units.Never
	}
	start, _ := binary.Uvarint(t[1:])
	return units.Time(start)
}

func (t timetable) cut() (first step, rest timetable) {
	var f packedFields
	rest = t[1:]
	for i := range t[0] {
		value, length := binary.Uvarint(rest)
		f[i], rest = value, rest[length:]
	}
	return step{
		Start: units.Time(f[0]), Flow: int32(f[1]), Size: units.Bytes(f[2]), Peer: uint32(f[3]), Operation: device.Operation(f[4] >> 8), Priority: uint8(f[4]),
		Connection: uint32(f[5]), OnCompleted: counter(f[6]), Arrival: uint32(f[7]), OnRead: counter(f[8]), Copies: uint16(f[9]),
		Rate: units.Rate(f[10]),
	}, rest
}

func (t timetable) steps() (steps []step) {
	for len(t) > 0 {
		var s step
		s, t = t.cut()
		steps = append(steps, s)
	}
	return steps
}

// sort puts the steps in order of start, and keeps the order of those that start together.
func (t timetable) sort() {
	steps := t.steps()
	slices.SortStableFunc(steps, func(a, b step) int { return cmp.Compare(a.Start, b.Start) })
	t = t[:0]
	for i := range steps {
		t = t.with(&steps[i])
	}
}
