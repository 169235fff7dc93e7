package gsos

import (
	"encoding/binary"
	"math"

	"gselab/switchd/units"
)

// fields walks a structure to write it or to read it, so that each format is
// described once. A number is an unsigned LEB128 varint.
type fields struct {
	bytes   []byte
	reading bool
	// bad is set by the first field that is cut short or out of range.
	bad bool
}

func reader(b []byte) *fields { return &fields{bytes: b, reading: true} }

// done reports whether all was read, and nothing is left.
func (f *fields) done() bool { return !f.bad && len(f.bytes) == 0 }

type integer interface {
	~int | ~int64 | ~uint8 | ~uint16 | ~uint32 | ~uint64
}

// number writes or reads a value from 0 to most.
func number[T integer](f *fields, value *T, most T) {
	if !f.reading {
		f.bytes = binary.AppendUvarint(f.bytes, uint64(*value))
		return
	}
	read, length := binary.Uvarint(f.bytes)
	f.bad = f.bad || length <= 0 || read > uint64(most)
	if !f.bad {
		*value, f.bytes = T(read), f.bytes[length:]
	}
}

func (f *fields) time(t *units.Time) { number(f, t, units.Never) }
func (f *fields) digest(d *uint64)   { number(f, d, math.MaxUint64) }
func (f *fields) short(n *uint16)    { number(f, n, math.MaxUint16) }

func (f *fields) flag(set *bool) {
	var n uint8
	if *set {
		n = 1
	}
	number(f, &n, 1)
	if f.reading {
		*set = n == 1
	}
}

// list writes or reads a count and that many items. An item takes a byte at
// least, so no count makes the reader allocate beyond the input.
func list[T any](f *fields, items *[]T, most int, item func(*T)) {
	count := len(*items)
	number(f, &count, min(most, len(f.bytes)))
	if f.reading && count > 0 {
		*items = make([]T, count)
	}
	for i := range *items {
		item(&(*items)[i])
	}
}

func (f *fields) opaque(b *[]byte, most int) {
	length := len(*b)
	number(f, &length, most)
	if !f.reading {
		f.bytes = append(f.bytes, *b...)
		return
	}
	f.bad = f.bad || length > len(f.bytes)
	if !f.bad {
		*b, f.bytes = append([]byte(nil), f.bytes[:length]...), f.bytes[length:]
	}
}
