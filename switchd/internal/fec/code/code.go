// Package code is the arithmetic of Ethernet's Reed-Solomon codes: how long
// they take and how often they fail. No bit is really encoded.
package code

import (
	"math"

	"gselab/switchd/units"
)

// SymbolBits is the size of a symbol in all the codes.
const SymbolBits = 10

// CheckTime is what a frame pays when it bypasses the decoder. It is assumed.
const CheckTime = 10 * units.Nanosecond

// Flex is the setting that has the receiver choose a code.
const Flex = "flex"

// Code is a Reed-Solomon code.
type Code struct {
	Name string
	// Symbols is the length of a codeword, of which Corrects may be wrong.
	Symbols, Corrects int
	// carries is the link time of a codeword, in bytes at the MAC's rate. The
	// parity rides on transcoding and a faster lane, and costs no bandwidth.
	carries units.Bytes
	// decoding is assumed, to fit reported totals: see docs/reference/gse.md.
	decoding units.Time
}

// The codes: two of IEEE 802.3 clause 91, and the Ethernet Technology
// Consortium's low-latency one.
var (
	RS272 = &Code{Name: "rs272", Symbols: 272, Corrects: 7, carries: 320, decoding: 30 * units.Nanosecond}
	RS528 = &Code{Name: "rs528", Symbols: 528, Corrects: 7, carries: 640, decoding: 40 * units.Nanosecond}
	RS544 = &Code{Name: "rs544", Symbols: 544, Corrects: 15, carries: 640, decoding: 60 * units.Nanosecond}
)

// All lists the codes from the quickest, at any rate, to the strongest.
var All = []*Code{RS272, RS528, RS544}

// Range returns the quickest and the slowest code that a setting allows, or
// nil if it allows none.
func Range(setting string) (quickest, slowest *Code) {
	if setting == Flex {
		return All[0], All[len(All)-1]
	}
	for _, c := range All {
		if c.Name == setting {
			return c, c
		}
	}
	return nil, nil
}

// Interleave returns the number of codewords that are sent woven together, as one block.
func Interleave(rate units.Rate) int {
	switch {
	case rate >= 800*units.Gbps:
		return 4
	case rate >= 200*units.Gbps:
		return 2
	}
	return 1
}

// BlockTime returns how long a block takes to arrive.
func (c *Code) BlockTime(rate units.Rate) units.Time {
	return max(1, rate.TimeFor(c.carries*units.Bytes(Interleave(rate))))
}

// Latency returns the time to receive a block and decode it.
func (c *Code) Latency(rate units.Rate) units.Time { return c.BlockTime(rate) + c.decoding }

// AnyWrong returns the chance that some of these bits are wrong, each independently.
func AnyWrong(ber float64, bits int) float64 { return -math.Expm1(float64(bits) * math.Log1p(-ber)) }

// Tails returns, for each k up to Corrects, the chance that more than k symbols
// of a codeword are wrong. The last is the codeword error rate.
func (c *Code) Tails(symbolErrorRate float64) []float64 {
	tails := make([]float64, c.Corrects+1)
	s, n := min(symbolErrorRate, 0.5), float64(c.Symbols)
	// Binomial terms are added, never taken from one, which would lose the small tails.
	const negligible = 1e-17
	term := math.Exp(n * math.Log1p(-s))
	for wrong := 1; wrong <= c.Symbols && term > tails[c.Corrects]*negligible; wrong++ {
		term *= (n - float64(wrong-1)) / float64(wrong) * s / (1 - s)
		tails[min(wrong-1, c.Corrects)] += term
	}
	for k := c.Corrects - 1; k >= 0; k-- {
		tails[k] += tails[k+1]
	}
	return tails
}

// FrameLoss returns the share of frames of this size that touch a block with an
// uncorrectable codeword, as long as that share is small.
func (c *Code) FrameLoss(symbolErrorRate float64, rate units.Rate, size units.Bytes) float64 {
	return c.Tails(symbolErrorRate)[c.Corrects] * (float64(Interleave(rate)) + float64(size)/float64(c.carries))
}
