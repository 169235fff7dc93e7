package rocev2

import (
	"bytes"
	"hash/crc32"
	"math/bits"
	"sync"
)

// A packet of the devices is a few words of header and a run of zeros. What
// either does to a CRC's register is linear, so table look-ups stand for summing it.

const zerosLog = 13

var zeros [1 << zerosLog]byte

// register is the state of a CRC-32: the complement of the sum so far.
type register uint32

func (r register) sum(b []byte) register {
	return register(^crc32.Update(^uint32(r), crc32.IEEETable, b))
}

type crcTables struct {
	// words has the effect of each value of each byte of a word of eight.
	words [8][256]register
	// runs has the effect of 1, 2, 4... zeros on each value of each nibble of the register.
	runs [zerosLog][8][16]register
}

var tables = sync.OnceValue(func() *crcTables {
	t := new(crcTables)
	for at := range t.words {
		for value := range register(256) {
			t.words[at][value] = value.sum(zeros[:8-at])
		}
	}
	for power := range t.runs {
		for nibble := range t.runs[power] {
			for value := range register(16) {
				t.runs[power][nibble][value] = (value << (4 * nibble)).sum(zeros[:1<<power])
			}
		}
	}
	return t
})

// sumWord is sum for the bytes of w, the lowest first.
func (t *crcTables) sumWord(r register, w uint64) register {
	s := &t.words
	return s[4][byte(w>>32)] ^ s[5][byte(w>>40)] ^ s[6][byte(w>>48)] ^ s[7][w>>56] ^
		(s[0][byte(r)^byte(w)] ^ s[1][byte(r>>8)^byte(w>>8)]) ^ (s[2][byte(r>>16)^byte(w>>16)] ^ s[3][byte(r>>24)^byte(w>>24)])
}

// sumRest is sum, and quick if b has only zeros after its extension headers.
func (t *crcTables) sumRest(r register, b []byte) register {
	const longestExtension = 32
	if !isZeros(b) {
		head := min(len(b), longestExtension)
		r, b = r.sum(b[:head]), b[head:]
		if !isZeros(b) {
			return r.sum(b)
		}
	}
	for left := uint(len(b)); left != 0; left &= left - 1 {
		s := &t.runs[bits.TrailingZeros(left)]
		r = s[0][r&15] ^ s[1][r>>4&15] ^ s[2][r>>8&15] ^ s[3][r>>12&15] ^ s[4][r>>16&15] ^ s[5][r>>20&15] ^ s[6][r>>24&15] ^ s[7][r>>28]
	}
	return r
}

func isZeros(b []byte) bool { return len(b) < len(zeros) && bytes.Equal(b, zeros[:len(b)]) }
