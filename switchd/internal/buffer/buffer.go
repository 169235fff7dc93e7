// Package buffer is a switch's shared packet memory.
package buffer

import (
	"gselab/switchd/device"
	"gselab/switchd/frame"
	"gselab/switchd/units"
)

// Buffer counts packet memory. Flow control may set part of it aside; the
// rest is shared under dynamic thresholds (Choudhury and Hahne).
// Package mechanism publishes its methods, so the rules that only PFC and GSE share are functions of this package.
type Buffer struct {
	lost     units.Bytes
	free     units.Bytes
	header   units.Bytes
	counters *device.Counters
	// rules is indexed by port, as far as any port has one.
	rules []portRule
	size  units.Bytes
	// fixed, unless zero, stands in for the dynamic threshold of lossless priorities.
	fixed units.Bytes
}

type portRule struct {
	limit  units.Bytes
	factor float64
	// floor, unless zero, is the free memory down to which the port may borrow beyond its share.
	floor units.Bytes
}

// New returns an empty buffer. Every frame is charged for a fabric header of
// the given size, so that adding or removing the header changes no account.
func New(size, header units.Bytes, counters *device.Counters) *Buffer {
	return &Buffer{free: size, size: size, header: header, counters: counters}
}

// Cost returns the memory that f takes.
func (b *Buffer) Cost(f *frame.Frame) units.Bytes {
	return units.Bytes(f.Size-f.GSE.Placement.Overhead()) + b.header
}

// SetAside takes memory out of the shared pool for good.
func (b *Buffer) SetAside(size units.Bytes) { b.free -= size }

// Lose sets the memory that a fault has taken from the shared pool. Less than
// none may then be free.
func Lose(b *Buffer, size units.Bytes) { b.free, b.lost = b.free+b.lost-size, size }

// Free returns the shared memory that is not in use.
func (b *Buffer) Free() units.Bytes { return b.free }

// Threshold returns alpha times the free shared memory.
func (b *Buffer) Threshold(alpha float64) units.Bytes { return units.Bytes(alpha * float64(b.free)) }

// Fix makes the threshold of lossless priorities static, unless it is zero.
func Fix(b *Buffer, threshold units.Bytes) { b.fixed = threshold }

// PauseThreshold is PortThreshold for a port without a rule of its own.
func PauseThreshold(b *Buffer, alpha float64) units.Bytes {
	if b.fixed > 0 {
		return b.fixed
	}
	return b.Threshold(alpha)
}

// PortThreshold returns the shared memory that one lossless priority of a port may take.
func PortThreshold(b *Buffer, port uint16, alpha float64) units.Bytes {
	if int(port) >= len(b.rules) {
		return PauseThreshold(b, alpha)
	}
	return b.ruledThreshold(&b.rules[port], alpha)
}

func (b *Buffer) ruledThreshold(rule *portRule, alpha float64) units.Bytes {
	if b.fixed > 0 && rule.factor == 1 {
		return min(b.fixed, rule.limit)
	}
	threshold := b.Threshold(alpha * rule.factor)
	if rule.floor > 0 {
		threshold = max(threshold, borrowing*(b.free-rule.floor))
	}
	return min(threshold, rule.limit)
}

// Cap bounds a port's threshold.
func Cap(b *Buffer, port uint16, limit units.Bytes) { b.rule(port).limit = limit }

// RaiseCap lets a port's threshold reach at least this.
func RaiseCap(b *Buffer, port uint16, limit units.Bytes) {
	Cap(b, port, max(limit, b.rule(port).limit))
}

// borrowing is the alpha of memory that is lent.
const borrowing = 8

// Lend lets a port take more than its share for as long as half of the memory that is free now stays so.
func Lend(b *Buffer, port uint16) { b.rule(port).floor = b.free / 2 }

// Favour multiplies a port's share of what is free. Its threshold is then always dynamic.
func Favour(b *Buffer, port uint16, factor float64) { b.rule(port).factor = factor }

func (b *Buffer) rule(port uint16) *portRule {
	for len(b.rules) <= int(port) {
		b.rules = append(b.rules, portRule{limit: b.size, factor: 1})
	}
	return &b.rules[port]
}

// TakeShared takes from the shared pool, if it has that much.
func (b *Buffer) TakeShared(cost units.Bytes) bool {
	if cost > b.free {
		return false
	}
	b.free -= cost
	b.TakeAside(cost)
	return true
}

// ReturnShared undoes TakeShared.
func (b *Buffer) ReturnShared(cost units.Bytes) {
	b.free += cost
	b.ReturnAside(cost)
}

// TakeAside records the use of memory that was set aside.
func (b *Buffer) TakeAside(cost units.Bytes) {
	c := b.counters
	c.BufferBytes += cost
	c.RecentPeakBufferBytes = max(c.RecentPeakBufferBytes, c.BufferBytes)
}

// ReturnAside undoes TakeAside.
func (b *Buffer) ReturnAside(cost units.Bytes) { b.counters.BufferBytes -= cost }
